package typescript

import (
	"slices"
	"strconv"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// evaluate applies a deferred operator. A type parameter that is still open
// counts as its constraint.
func (r *resolver) evaluate(t *tsType) *tsType {
	switch n := t.Node; n.Kind() {
	case "index_type_query":
		return r.keyOf(r.under(n.Child(0), t.Env))
	case "lookup_type":
		return r.indexed(r.under(n.Child(0), t.Env), r.under(n.Child(1), t.Env))
	case "tuple_type":
		return r.tuple(n, t.Env)
	case "conditional_type":
		return r.conditional(n, t.Env)
	default:
		return r.mapOver(mappedSignature(n), t.Env)
	}
}

// keyOf returns the keys of a type, each with the member that it names.
func (r *resolver) keyOf(t *tsType) *tsType {
	var keys []*tsType
	for _, alt := range r.apparent(t) {
		if isOpaque(alt) {
			return binder.UnknownType("it is a key of a type that is not known")
		}
		names, open := r.namesOf(alt)
		for _, name := range names {
			for _, member := range r.find(alt, name).Members {
				keys = append(keys, &tsType{Form: binder.Literal, Text: `"` + name, Decl: member.Decl})
			}
			if len(keys) == 0 || keyOfLiteral(keys[len(keys)-1]) != name {
				keys = append(keys, stringLiteral(name))
			}
		}
		if open || isPrimitive(alt, "unknown", "object") {
			keys = append(keys, stringType)
		}
	}
	return binder.UnionOf(keys...)
}

// indexed returns the type of object[key].
func (r *resolver) indexed(object, key *tsType) *tsType {
	return r.each(key, func(alt *tsType) *tsType {
		if alt.Form == binder.Literal && (alt.Decl == nil || alt.Decl.Kind != provider.Variant || alt.Text[0] == '"') {
			return r.propertyType(object, keyOfLiteral(alt))
		}
		return r.each(object, func(holder *tsType) *tsType {
			if value := r.indexType(holder); value != nil {
				return value
			}
			if holder.Form == mapped && isScalar(alt) && !r.keySource(mappedClause(holder).Field("type")).Exists() {
				return r.mappedValue(holder, alt)
			}
			return r.anyValueOf(holder)
		})
	})
}

// anyValueOf returns the union of the types of all of a type's members.
func (r *resolver) anyValueOf(t *tsType) *tsType {
	names, _ := r.namesOf(t)
	if len(names) == 0 {
		return binder.UnknownType("it is read with a computed key")
	}
	values := make([]*tsType, len(names))
	for i, name := range names {
		values[i] = r.propertyType(t, name)
	}
	return binder.UnionOf(values...)
}

// indexType returns what any key gives on an array or a dictionary, or nil for other types.
func (r *resolver) indexType(t *tsType) *tsType {
	switch {
	case isOpaque(t):
		return r.insideForeign(t, "")
	case t.Form == binder.Tuple:
		return binder.UnionOf(t.Args...)
	case isStandardType(t, "Array"):
		return t.Arg(0)
	case t.Form == mapped:
		return r.mappedIndex(t)
	}
	for _, body := range r.bodiesOf(t) {
		if signature := body.ChildOfKind("index_signature"); signature.Exists() {
			return r.under(annotation(signature, "type"), r.envAt(t, signature, t))
		}
	}
	if !r.Enter() {
		return tooDeep
	}
	defer r.Leave()
	for _, super := range r.supertypes(t) {
		for _, alt := range r.apparent(super) {
			if value := r.indexType(alt); value != nil {
				return value
			}
		}
	}
	return nil
}

func tupleElement(t *tsType, name string) *tsType {
	i, err := strconv.Atoi(name)
	switch {
	case err != nil || i < 0:
		return nil
	case i < len(t.Args):
		return t.Args[i]
	case t.Text == variadic:
		return t.Args[len(t.Args)-1]
	}
	return undefinedType
}

// conditional evaluates A extends B ? X : Y, for each alternative where A is a bare type parameter.
func (r *resolver) conditional(n node, env binder.Env) *tsType {
	checked := r.written(n.Field("left"))
	if checked.Form != binder.Parameter || checked.Decl.Kind != provider.TypeParameter {
		return r.branch(n, r.instantiate(checked, env), env)
	}
	return r.force(r.instantiate(checked, env)).Map(func(alt *tsType) *tsType {
		return r.branch(n, alt, env.With(checked.Decl, alt))
	})
}

// branch gives both results where it cannot be decided which applies.
func (r *resolver) branch(n node, checked *tsType, env binder.Env) *tsType {
	inner := env
	if params := scopes.Of(n).Decls; len(params) > 0 {
		in := r.newInference(params)
		for _, param := range params {
			inner = slices.DeleteFunc(slices.Clone(inner), func(a binder.Argument) bool { return a.Param.Same(param) })
		}
		in.match(r.under(n.Field("right"), inner), checked)
		for _, param := range params {
			if found := in.found(param); found != nil {
				inner = inner.With(param, found)
			} else {
				inner = inner.With(param, topType)
			}
		}
	}
	verdict := r.fits(checked, r.under(n.Field("right"), inner))
	if verdict == no && r.force(checked).Form == binder.Parameter {
		verdict = maybe // its argument may be narrower than its constraint
	}
	if right := n.Field("right"); isTypeParameter(r.written(right)) && isUndecided(r.under(right, env), 0) {
		verdict = maybe // its argument stands for either branch of another conditional type
	}
	switch verdict {
	case yes:
		return r.under(n.Field("consequence"), inner)
	case no:
		return r.under(n.Field("alternative"), env)
	}
	return binder.UnionOf(r.under(n.Field("consequence"), inner), r.under(n.Field("alternative"), env))
}

// isUndecided reports whether a type is an alias or an operator that still waits for a type argument.
func isUndecided(t *tsType, depth int) bool {
	waits := func(arg *tsType) bool { return arg != nil && (isTypeParameter(arg) || isUndecided(arg, depth+1)) }
	return (t.Form == aliased || t.Form == deferred) && depth < fitDepth*2 &&
		(slices.ContainsFunc(t.Args, waits) || slices.ContainsFunc(t.Env, func(a binder.Argument) bool { return waits(a.Type) }))
}

func mappedSignature(objectType node) node {
	if signature := objectType.Child(0); signature.ChildOfKind("mapped_type_clause").Exists() {
		return signature
	}
	return node{}
}

func mappedClause(t *tsType) node { return t.Node.ChildOfKind("mapped_type_clause") }

// keySource returns X for the keys keyof X, and for a type parameter with that constraint.
func (r *resolver) keySource(keys node) node {
	for keys.Is("parenthesized_type") {
		keys = keys.Child(0)
	}
	if keys.Is("type_identifier") {
		if t := r.written(keys); t.Form == binder.Parameter && t.Decl.Kind == provider.TypeParameter {
			keys = constraintNode(t.Decl)
		}
	}
	if keys.Is("index_type_query") && keys.Child(0).Text() != "any" {
		return keys.Child(0)
	}
	return node{}
}

// mapOver distributes {[K in keyof T]: V} over the alternatives of T, and keeps arrays and primitives.
func (r *resolver) mapOver(signature node, env binder.Env) *tsType {
	whole := &tsType{Form: mapped, Node: signature, Env: env}
	keys := mappedClause(whole).Field("type")
	if !keys.Is("index_type_query") || r.written(keys.Child(0)).Form != binder.Parameter {
		return whole
	}
	source := r.written(keys.Child(0))
	return r.force(r.instantiate(source, env)).Map(func(alt *tsType) *tsType {
		one := &tsType{Form: mapped, Node: signature, Env: env.With(source.Decl, alt)}
		switch {
		case isScalar(alt) || alt.Form == binder.Unknown:
			return alt
		case isStandardType(alt, "Array"):
			return r.arrayOf(r.mappedValue(one, numberType))
		case alt.Form == binder.Tuple:
			tuple := &tsType{Form: binder.Tuple, Text: alt.Text}
			for i := range alt.Args {
				tuple.Args = append(tuple.Args, r.mappedValue(one, stringLiteral(strconv.Itoa(i))))
			}
			return tuple
		}
		return one
	})
}

func mappedEnv(t, key *tsType) binder.Env { return t.Env.With(scopes.Of(t.Node).Decls[0], key) }

func (r *resolver) mappedValue(t, key *tsType) *tsType {
	return r.under(annotation(t.Node, "type"), mappedEnv(t, key))
}

func (r *resolver) mappedKeys(t *tsType) []*tsType {
	return r.keys.Get(r.Task, t, []*tsType{binder.CutType}, func() []*tsType {
		return r.apparent(r.under(mappedClause(t).Field("type"), t.Env))
	})
}

// mappedIndex returns the value of a mapped type whose keys are not a closed set.
func (r *resolver) mappedIndex(t *tsType) *tsType {
	for _, key := range r.mappedKeys(t) {
		if key.Form != binder.Literal {
			return r.mappedValue(t, key)
		}
	}
	return nil
}

// mappedMember finds the member that a mapped type copies under a name:
// Partial<Page> has Page's own title.
func (r *resolver) mappedMember(t *tsType, name string) (found binder.Found) {
	clause := mappedClause(t)
	if source := r.keySource(clause.Field("type")); source.Exists() {
		found = r.find(r.under(source, t.Env), name)
		if !hasAllKeys(t) && isEmpty(r.keyedMember(r.mappedKeys(t), name)) {
			found = binder.Found{}
		}
	} else {
		found = r.keyedMember(r.mappedKeys(t), name)
	}
	if as := clause.Field("alias"); as.Exists() {
		renamed := r.apparent(r.under(as, mappedEnv(t, stringLiteral(name))))
		if len(renamed) == 0 {
			return binder.Found{}
		}
		if !slices.ContainsFunc(renamed, func(key *tsType) bool { return key.Text == `"`+name }) {
			return binder.Found{Foreign: computedKey}
		}
	}
	members := make([]binder.Member, len(found.Members))
	for i, member := range found.Members {
		members[i] = binder.Member{Decl: member.Decl, Owner: t}
	}
	found.Members = members
	return found
}

// hasAllKeys reports whether a mapped type's keys are keyof its source, as those of Omit are too.
func hasAllKeys(t *tsType) bool {
	keys := mappedClause(t).Field("type")
	return keys.Is("index_type_query") || isStandard(keys) && mappedClause(t).Field("alias").Exists()
}

func (r *resolver) keyedMember(keys []*tsType, name string) (found binder.Found) {
	for _, key := range keys {
		switch {
		case key.Form == binder.Unknown && !isAny(key):
			found.Unknown = key.Text
		case key.Text == `"`+name && key.Decl != nil:
			found.Members = append(found.Members, binder.Member{Decl: key.Decl})
		case key.Text == `"`+name:
			found.Foreign = computedKey
		case found.Foreign == "" && (key.Form != binder.Literal || key.Text[0] == '.'):
			found.Foreign = dictionaryKey
		}
	}
	if len(found.Members) > 0 {
		found.Foreign = ""
	}
	return found
}
