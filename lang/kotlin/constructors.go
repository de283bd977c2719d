package kotlin

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var reflectiveCreation = regexp.MustCompile(`\b(newInstance|createInstance|get(Declared)?Constructors?|primaryConstructor|constructors)\b`)

func (r *reshaping) changeConstructor() error {
	class := r.target
	if !isClass(class) {
		class = classAround(class)
	}
	var holders []node
	for _, twin := range r.twins(declOf(class)) {
		holders = append(holders, xslices.Filter(constructorsOf(twin.Node), func(holder node) bool { return writtenParameters(holder) == writtenParameters(r.target) })...)
	}
	for _, holder := range holders {
		r.changeDeclaration(holder)
	}
	calls, err := r.callsThrough(declOf(class), holders)
	for _, from := range slices.Concat(r.twins(declOf(class)), r.heirsOf(class)) {
		calls = append(calls, childrenOfKind(bodyOf(from.Node), "enum_entry")...)
		for _, secondary := range childrenOfKind(bodyOf(from.Node), "secondary_constructor") {
			if delegation := secondary.ChildOfKind("constructor_delegation_call"); delegation.Exists() {
				calls = append(calls, delegation)
			} else if !r.areTwins(from.Node, class) && r.plan.Add != nil && r.plan.Add.Default == "" {
				r.doubt(secondary, provider.ValueRequired, "this constructor must pass "+r.plan.Add.Name+" to super")
			}
		}
	}
	for _, n := range calls {
		m := r.fork().calledBy(n)
		switch isTarget := func(c *callee) bool { return slices.Contains(holders, c.node) }; {
		case m.callees != nil && !slices.ContainsFunc(m.callees, isTarget), m.callees == nil && m.outside != nil:
		case len(m.callees) == 1:
			r.changeCall(n)
			r.Recheck = append(r.Recheck, n.Path())
		default:
			r.doubt(calleeAt(n), provider.Unproven, "the known types do not tell which constructor this calls")
		}
	}
	r.Recheck = slices.Compact(slices.Sorted(slices.Values(r.Recheck)))
	if has(r.target, "data") {
		r.followComponents(declOf(class))
	}
	return err
}

// callsThrough returns the calls that name a class, or an alias of it, and lists the other ways of creating one.
func (r *reshaping) callsThrough(named *decl, holders []node) (calls []node, err error) {
	usage, err := r.finder.Uses(r.Context(), []provider.SymbolID{named.ID()})
	if err != nil || !r.Step() {
		return nil, err
	}
	for _, use := range usage.Bound {
		n := r.Syntax(use.Path).At(use.Start)
		r.Accounted = append(r.Accounted, use.Location())
		switch whole := wholeOf(n); {
		case !n.Is("identifier") || !isLookedUp(n):
		case callAt(n) != nil:
			calls = append(calls, whole.Parent())
		case n.PreviousPart().Is("::"):
			if slices.ContainsFunc(r.fork().meaningOf(n).callees, func(c *callee) bool { return isClass(c.node) || slices.Contains(holders, c.node) }) {
				r.doubt(n, provider.UsedAsValue, "the constructor is used as a function here")
			}
		case whole.Parent().Is("type_alias") && r.typeFrom(whole).Form == binder.Instance:
			more, err := r.callsThrough(declOf(whole.Parent()), holders)
			if calls = append(calls, more...); err != nil {
				return nil, err
			}
		case whole.Parent().Is("annotation") && r.plan.Add != nil && r.plan.Add.Default == "":
			r.doubt(n, provider.ValueRequired, "this annotation must pass "+r.plan.Add.Name)
		case whole.NextPart().Is("::") && whole.Next().Text() == "class" && reflectiveCreation.Match(n.File().Bytes()):
			r.doubt(n, provider.Reflection, "reflection may call the constructor")
		}
	}
	return calls, nil
}

// followComponents adapts the calls of a data class's copy, and lists what takes it apart by position.
func (r *reshaping) followComponents(class *decl) {
	moved := len(r.plan.Parameters)
	for i, entry := range slices.Backward(r.plan.Declaration("")) {
		if entry.Item != i {
			moved = i
		}
	}
	if r.plan.Remove != nil {
		moved = *r.plan.Remove
	}
	if moved >= len(r.plan.Parameters) {
		return
	}
	for _, root := range r.SyntaxOfAll(r.Files(isSource)) {
		for n := range root.Walk(nil) {
			switch text := n.Text(); {
			case n.Is("multi_variable_declaration") && n.Child(moved).Exists():
				if part := r.fork(); part.upcast(nonNull(part.declaredType(n)), class) != nil {
					r.doubt(n, provider.UnparsedCall, "this may take "+class.Name+" apart by position")
				}
			case n.Is("identifier") && (text == "copy" || strings.HasPrefix(text, "component") && operatorName.MatchString(text)) && callAt(n) != nil:
				r.followCopy(n, class, moved)
			}
		}
	}
}

func (r *reshaping) followCopy(name node, class *decl, moved int) {
	m, c := r.fork().meaningOf(name), callAt(name)
	isOwn := m.isProven() && m.targets() == nil && (m.callees[0].node == class.Node || name.Text() != "copy")
	isPositional := name.Text() != "copy" || moved < len(c.arguments) && c.arguments[moved].name == ""
	switch {
	case !isOwn && (m.outside == nil || m.outside.Form != binder.Unknown):
	case isOwn && name.Text() == "copy" && r.plan.Add == nil:
		r.changeCall(wholeOf(name).Parent())
	case isPositional, slices.ContainsFunc(c.arguments, func(a argument) bool { return a.name != "" && a.name == r.Removed }):
		r.doubt(name, provider.UnparsedCall, "this may depend on the parameters of "+class.Name)
	}
}
