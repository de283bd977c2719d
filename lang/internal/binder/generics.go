package binder

import "slices"

// An Env gives type parameters their arguments.
type Env []Argument

// An Argument is the type that stands for one type parameter.
type Argument struct {
	Param *Decl
	Type  *Type
}

// EnvOf pairs parameters with arguments; those without one become unknown.
func EnvOf(params []*Decl, args []*Type) Env {
	env := make(Env, len(params))
	for i, param := range params {
		if env[i].Param = param; i < len(args) {
			env[i].Type = args[i]
		} else {
			env[i].Type = UnknownType("the type argument %s is not given", param.Name)
		}
	}
	return env
}

// Lookup returns the argument for a parameter, or nil.
func (e Env) Lookup(param *Decl) *Type {
	if i := e.index(param); i >= 0 {
		return e[i].Type
	}
	return nil
}

func (e Env) index(param *Decl) int {
	return slices.IndexFunc(e, func(a Argument) bool { return a.Param.Same(param) })
}

// With returns a copy of e in which param stands for typ.
func (e Env) With(param *Decl, typ *Type) Env {
	i := e.index(param)
	if i < 0 {
		return append(slices.Clip(e), Argument{param, typ})
	}
	e = slices.Clone(e)
	e[i].Type = typ
	return e
}

// Substitute replaces the type parameters in typ. A type that has a Node is
// read later, so it carries the arguments along in its Env.
func (t *Task) Substitute(typ *Type, env Env) *Type { return t.substitute(typ, env, 0) }

func (t *Task) substitute(typ *Type, env Env, depth int) *Type {
	switch {
	case len(env) == 0:
		return typ
	case typ.Form == Parameter:
		if argument := env.Lookup(typ.Decl); argument != nil {
			return argument
		}
		return typ
	case len(typ.Args) == 0 && !typ.Node.Exists():
		return typ
	case depth > maxTypeDepth || !t.Step():
		return UnknownType("its type is nested too deeply")
	}
	result := *typ
	result.Args = make([]*Type, len(typ.Args))
	for i, arg := range typ.Args {
		result.Args[i] = t.substitute(arg, env, depth+1)
	}
	if typ.Form == Union {
		return UnionOf(result.Args...)
	}
	if typ.Node.Exists() {
		result.Env = env
		for _, inner := range typ.Env {
			result.Env = result.Env.With(inner.Param, t.substitute(inner.Type, env, depth+1))
		}
	}
	return &result
}

// An Inference finds the type arguments of a call from the types of its values.
type Inference struct {
	// Params are the type parameters to find.
	Params []*Decl
	// Align, if set, is asked where a pattern and a type are built differently. It
	// calls [Inference.Match] on the parts that correspond: it may view a list as
	// an iterable, or compare the results of two functions.
	Align func(pattern, actual *Type)
	found Env
}

// Match learns from a value of type actual standing where pattern is declared.
func (in *Inference) Match(t *Task, pattern, actual *Type) {
	if actual.Form == Never || !t.Enter() {
		return
	}
	defer t.Leave()
	switch {
	case pattern.Form == Parameter && pattern.Decl.In(in.Params):
		if earlier := in.found.Lookup(pattern.Decl); earlier != nil {
			actual = UnionOf(earlier, actual)
		}
		in.found = in.found.With(pattern.Decl, actual)
	case actual.Form == Union && pattern.Form != Union:
		for _, alternative := range actual.Args {
			in.Match(t, pattern, alternative)
		}
	case actual.Form == Unknown && !pattern.Node.Exists():
		for _, arg := range pattern.Args {
			in.Match(t, arg, actual)
		}
	case pattern.Form == actual.Form && pattern.Form != Union && !pattern.Node.Exists() && !actual.Node.Exists() &&
		pattern.Decl.Same(actual.Decl) && pattern.Text == actual.Text && len(pattern.Args) == len(actual.Args):
		for i, arg := range pattern.Args {
			in.Match(t, arg, actual.Args[i])
		}
	case in.Align != nil:
		in.Align(pattern, actual)
	}
}

// Found returns what has been learnt of a parameter, or nil.
func (in *Inference) Found(param *Decl) *Type { return in.found.Lookup(param) }

// Env returns the arguments found so far; the rest are unknown.
func (in *Inference) Env() Env {
	env := in.found
	for _, param := range in.Params {
		if env.Lookup(param) == nil {
			env = env.With(param, UnknownType("the type argument %s could not be inferred", param.Name))
		}
	}
	return env
}
