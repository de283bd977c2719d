package python

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// Kin implements [binder.Rules].
func (r *rules) Kin(t *binder.Task, members []*binder.Decl) (kin binder.Kin) {
	q := query{t, r}
	var doubtful []*binder.Decl
	for i := 0; i < len(members); i++ {
		d := members[i]
		if isDunder(d.Name) && !isLocal(d) && (isMember(d) || slices.Contains(moduleProtocol, d.Name)) {
			kin.Fixed = "Python itself gives " + d.Name + " its meaning"
			return kin
		}
		if d.Kind == provider.Module {
			continue
		}
		part := q.fork()
		if isMember(d) && !isMangled(d.Name) {
			joined, unsure := part.structuralKin(d)
			kin.Others = binder.Merge(kin.Others, symbolsOf(slices.Concat(part.mixedWith(d, d.Name), joined)))
			doubtful = binder.Merge(doubtful, unsure)
			members = binder.Merge(members, slices.DeleteFunc(slices.Clone(kin.Others), func(other *binder.Decl) bool { return !q.isOurs(other.Node) }))
		}
		kin.Hazards = append(kin.Hazards, part.hazardsOf(d)...)
		if part.Exhausted() {
			kin.Hazards = append(kin.Hazards, hazardAt(d.Ident, provider.OverBudget, "the search for indirect uses took too many steps"))
		}
	}
	for _, other := range doubtful {
		if !other.In(members) {
			kin.Hazards = append(kin.Hazards, structuralHazard(other))
		}
	}
	kin.Hazards = distinct(append(kin.Hazards, q.hazardsInOtherFiles(members)...))
	kin.Scope = q.scopeOfFamily(members)
	return kin
}

// moduleProtocol holds the names that Python looks for in a module.
var moduleProtocol = []string{"__all__", "__getattr__", "__dir__", "__path__", "__doc__", "__name__", "__file__", "__package__"}

func distinct(hazards []provider.Hazard) (result []provider.Hazard) {
	seen := map[provider.Location]bool{}
	for _, hazard := range hazards {
		if !seen[hazard.Location] {
			seen[hazard.Location], result = true, append(result, hazard)
		}
	}
	return result
}

// mixedWith returns the members of a name that meet d's class in a subclass:
//
//	class Both(Cached, Stored): ...  # Cached.save overrides Stored.save
func (q query) mixedWith(d *binder.Decl, name string) (members []*binder.Decl) {
	owner := ownerOf(d)
	for _, relative := range q.relativesOf(owner) {
		if !q.derives(owner, relative) && !q.derives(relative, owner) {
			members = append(members, q.follow(q.membersOf(relative, name)).decls...)
		}
	}
	return members
}

// scopeOfFamily returns nil unless all the members are local.
func (q query) scopeOfFamily(members []*binder.Decl) (scope []provider.Location) {
	takesKeyword := false
	for _, d := range members {
		if !isLocal(d) {
			return nil
		}
		home := d.Scope
		if home.Is("type_parameter") {
			home = home.Enclosing("function_definition", "class_definition", "type_alias_statement")
		}
		if d.Kind == provider.Parameter {
			if q.isInjected(d) || len(q.twinScopes(home.Root())) > 0 {
				return nil
			}
			if home.Is("function_definition") {
				for _, overload := range siblingsOf(declOf(home)) {
					scope = append(scope, extentOf(overload).Location())
				}
			}
		}
		scope = append(scope, home.Location())
		takesKeyword = takesKeyword || q.callableOf(d) != nil
	}
	if takesKeyword {
		for _, path := range q.holdersOf(members[0].Name) {
			if _, err := q.Read(path); err != nil || len(q.hitsIn(path, members[0].Name, mayBeKeyword)) > 0 {
				scope = append(scope, provider.Location{Path: path})
			}
		}
	}
	return scope
}

// mayBeKeyword is true of name=... in a call, and of "name".
func mayBeKeyword(before, after string) bool {
	if strings.HasSuffix(before, `"`) || strings.HasSuffix(before, "'") {
		return true
	}
	before, after = strings.TrimSpace(before), strings.TrimSpace(after)
	startsArgument := before == "" || strings.HasSuffix(before, "(") || strings.HasSuffix(before, ",") || strings.HasSuffix(before, "...")
	return startsArgument && (startsWithEquals(after) || before == "" && after == "" || strings.HasPrefix(after, "\\") || strings.HasPrefix(after, "#"))
}
