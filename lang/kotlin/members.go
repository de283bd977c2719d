package kotlin

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/jvm"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A callee is one thing that a name may mean, with the types that it has where it was found.
type callee struct {
	// decls are what the name then means: several where one signature is inherited or
	// declared twice, and none for what the language declares.
	decls []*decl
	// alias is the import that gives them the name.
	alias *decl
	// node holds the parameters, or declares the value.
	node       node
	parameters []parameter
	// receiver is the type that an extension is declared on, and actual the value that it is given.
	receiver, actual *typ
	free             []*decl
	env              binder.Env
	// result is nil where it is that of node, which is worked out only if it is needed.
	result *typ
	// isValue is true for what takes no arguments.
	isValue bool
}

type parameter struct {
	node               node
	name               string
	typ                *typ
	optional, variadic bool
}

func (c *callee) decl() *decl { return xslices.First(c.decls) }

// signatureOf reads a function, a constructor or a variable.
func (q query) signatureOf(n node) *callee {
	return q.signatures.Get(q.Task, n, &callee{node: n}, func() *callee {
		c := &callee{node: n, free: typeParametersOf(n), isValue: !isFunction(n) && !isClass(n)}
		if receiver := receiverOf(n); receiver.Exists() {
			c.receiver = q.typeFrom(receiver)
		}
		for _, p := range parametersOf(n) {
			c.parameters = append(c.parameters, parameter{p, nameOf(p.ChildOfKind("identifier")), q.typeFrom(writtenType(p)), defaultOf(p).Exists(), isVariadic(p)})
		}
		return c
	})
}

// calleeFor returns a declaration with the type arguments of its class.
func (q query) calleeFor(d *decl, env binder.Env) *callee {
	if d.Space == classes || d.Kind == provider.Variant {
		return &callee{decls: []*decl{d}, node: d.Node, env: env, isValue: true}
	}
	c := q.substituted(q.signatureOf(d.Node), env)
	c.decls = []*decl{d}
	c.isValue = d.Space == values
	return c
}

func (q query) substituted(original *callee, env binder.Env) *callee {
	c := *original
	c.env, c.parameters = env, slices.Clone(c.parameters)
	for i, p := range c.parameters {
		c.parameters[i].typ = q.Substitute(p.typ, env)
	}
	if c.receiver != nil {
		c.receiver = q.Substitute(c.receiver, env)
	}
	return &c
}

// resultOf returns the type of a value, or of a call before its own type arguments are known.
func (q query) resultOf(c *callee) *typ {
	if c.result != nil {
		return c.result
	}
	return q.Substitute(q.declaredType(c.node), c.env)
}

// sameSignature reports whether two declarations of a name override each other or clash.
func (q query) sameSignature(a, b *callee) overload.Fit {
	if a.isValue != b.isValue || len(a.parameters) != len(b.parameters) || (a.receiver == nil) != (b.receiver == nil) ||
		len(a.free) != len(b.free) || (a.decl() != nil && a.decl().Space == classes) != (b.decl() != nil && b.decl().Space == classes) {
		return overload.No
	}
	env, isLoose := binder.EnvOf(b.free, xslices.Map(a.free, parameterType)), isJava(a.decl()) || isJava(b.decl())
	fit := overload.Yes
	compare := func(one, other *typ, oneWritten, otherWritten node) {
		same := sameType(one, q.Substitute(other, env), isLoose)
		if same != overload.Maybe || oneWritten.Text() != otherWritten.Text() {
			fit = min(fit, same)
		}
	}
	if a.receiver != nil {
		compare(a.receiver, b.receiver, receiverOf(a.node), receiverOf(b.node))
	}
	for i, p := range a.parameters {
		compare(p.typ, b.parameters[i].typ, writtenType(p.node), writtenType(b.parameters[i].node))
		fit = min(fit, overload.FitIf(p.variadic == b.parameters[i].variadic))
	}
	for i, parameter := range a.free {
		if bound, other := writtenType(parameter.Node), writtenType(b.free[i].Node); !isLoose && bound.Exists() != other.Exists() {
			fit = overload.No
		} else if !isLoose && bound.Exists() {
			compare(q.Substitute(q.typeFrom(bound), a.env), q.Substitute(q.typeFrom(other), b.env), bound, other)
		}
	}
	return fit
}

// declaredMembers returns every member of a name in a lineage, and the type there that is least known.
func (q query) declaredMembers(lineage []*typ, name string, space binder.Space) (found []*callee, open *typ) {
	for _, owner := range lineage {
		switch {
		case isOpen(owner) && (open == nil || open.Form != binder.Unknown && (owner.Form == binder.Unknown || carriesOurs(owner))):
			open = owner
		case owner.Form == binder.Function && name == "invoke" && space&functions != 0:
			found = append(found, invocation(owner))
		case owner.Form == binder.Instance:
			for _, twin := range q.twins(owner.Decl) {
				for _, d := range membersOf(twin.Node, name, space) {
					if !isStatic(d) {
						found = append(found, q.calleeFor(d, envOf(twin.Node, owner)))
					}
				}
			}
			if c := q.dataMember(owner, name); c != nil && space&functions != 0 {
				found = append(found, c)
			}
		}
	}
	return found, open
}

// members returns what a value has under a name, each signature once.
func (q query) members(t *typ, name string, space binder.Space) (members []*callee, open *typ) {
	lineage := q.lineage(t)
	found, open := q.declaredMembers(lineage, name, space)
	for _, c := range found {
		i := slices.IndexFunc(members, func(other *callee) bool { return q.joins(other, c) })
		if i < 0 {
			members = append(members, c)
		} else {
			members[i] = q.joined(members[i], c)
		}
	}
	if space&values != 0 && !slices.ContainsFunc(members, func(c *callee) bool { return c.isValue && !isJava(c.decl()) }) {
		if property := q.javaProperty(lineage, name); property != nil {
			members = append(xslices.Filter(members, func(c *callee) bool { return !c.isValue }), property...)
		}
	}
	return members, open
}

func (q query) joins(a, b *callee) bool {
	if a.decl() == nil || b.decl() == nil || has(a.node, "private") != has(b.node, "private") && !q.areTwins(a.decl().Scope, b.decl().Scope) {
		return false
	}
	fit := q.sameSignature(a, b)
	return fit == overload.Yes && (a.decl().Scope != b.decl().Scope || !isOurs(a.decl())) || fit == overload.Maybe && a.decl().Scope != b.decl().Scope && has(a.node, "override")
}

func (q query) areTwins(a, b node) bool { return q.selfType(a).Decl.Same(q.selfType(b).Decl) }

// joined returns the member that overrides the other, or both as one. Ours stands for an override that is Java's, or one platform's.
func (q query) joined(a, b *callee) *callee {
	overrides := func(a, b *callee) bool {
		return !q.areTwins(a.decl().Scope, b.decl().Scope) && q.isSubclass(a.decl().Scope, b.decl().Scope)
	}
	if overrides(b, a) {
		a, b = b, a
	}
	c := *a
	if !overrides(a, b) {
		c.decls = binder.Merge(a.decls, b.decls)
	} else if !isOurs(a.decl()) && isOurs(b.decl()) || has(topOf(a.node), "actual") && !has(a.node, "actual") && isOurs(b.decl()) {
		c.decls = b.decls
	}
	c.parameters = slices.Clone(a.parameters)
	for i, p := range b.parameters {
		c.parameters[i].optional = c.parameters[i].optional || p.optional
	}
	return &c
}

// javaProperty returns the property that Kotlin makes of a Java getter.
func (q query) javaProperty(lineage []*typ, name string) []*callee {
	if startsUpper(name) || !slices.ContainsFunc(lineage, func(t *typ) bool { return isJava(t.Decl) }) {
		return nil
	}
	// Kotlin lowers a whole leading acronym: getSSLParameters gives sslParameters.
	rest := strings.TrimLeftFunc(name, unicode.IsLower)
	getters := []string{jvm.Accessors(name)[0], "get" + strings.ToUpper(name[:len(name)-len(rest)]) + rest}
	if strings.HasPrefix(name, "is") {
		getters = append(getters, name)
	}
	for _, getter := range getters {
		found, _ := q.declaredMembers(lineage, getter, functions)
		for _, c := range found {
			if isJava(c.decl()) && c.parameters == nil {
				c.isValue = true
				return []*callee{c}
			}
		}
	}
	return nil
}

// dataMember returns the copy or the componentN that the language gives a data class.
func (q query) dataMember(owner *typ, name string) *callee {
	class := owner.Decl.Node
	if name != "copy" && !strings.HasPrefix(name, "component") || !has(class, "data") {
		return nil
	}
	c := q.substituted(q.signatureOf(class), envOf(class, owner))
	if c.free, c.result = nil, owner; name == "copy" {
		for i := range c.parameters {
			c.parameters[i].optional = true
		}
		return c
	}
	if i, _ := strconv.Atoi(strings.TrimPrefix(name, "component")); 0 < i && i <= len(c.parameters) {
		return &callee{result: c.parameters[i-1].typ}
	}
	return nil
}

// statics returns what is reached through a class with no instance. Java's are inherited.
func (q query) statics(class node, name string, space binder.Space) (decls []*decl) {
	for _, twin := range q.twins(declOf(class)) {
		decls = append(decls, xslices.Filter(membersOf(twin.Node, name, space), func(d *decl) bool { return isStatic(d) || d.Space == classes })...)
		if companion := companionOf(twin.Node); name == "Companion" && companion != nil && companion.Name == "" && space&classes != 0 {
			decls = append(decls, companion)
		}
	}
	if decls == nil && space != classes && isJava(declOf(class)) {
		for _, super := range q.ancestors(class) {
			if isJava(super.Decl) {
				decls = append(decls, xslices.Filter(membersOf(super.Decl.Node, name, space&^classes), isStatic)...)
			}
		}
	}
	return decls
}

// enumMember returns what the language gives every enum.
func (q query) enumMember(class node, name string) *callee {
	switch {
	case !has(class, "enum"):
	case name == "entries":
		return &callee{isValue: true, result: q.builtIn("collections.List", q.selfType(class))}
	case name == "values":
		return &callee{result: q.builtIn("Array", q.selfType(class))}
	case name == "valueOf":
		return &callee{parameters: []parameter{{name: "value", typ: q.builtIn("String")}}, result: q.selfType(class)}
	}
	return nil
}

// invocation returns the call of a value that has a function type.
func invocation(function *typ) *callee {
	last := len(function.Args) - 1
	return &callee{parameters: xslices.Map(function.Args[:last], func(t *typ) parameter { return parameter{typ: t} }), result: function.Args[last]}
}

// abstractMethod returns the method that a lambda stands for in an interface, or nil.
func (q query) abstractMethod(t *typ) *callee {
	if t.Form != binder.Instance || t.Decl.Kind != provider.Trait || !isJava(t.Decl) && !t.Decl.Node.HasToken("fun") {
		return nil
	}
	for _, owner := range q.lineage(t) {
		if owner.Form != binder.Instance || owner.Decl.Kind != provider.Trait {
			continue
		}
		abstract := xslices.Filter(scopes.Of(owner.Decl.Node).Decls, func(d *decl) bool {
			isAbstract := has(d.Node, "abstract") || !isJava(d) && !d.Node.ChildOfKind("function_body").Exists()
			return d.Space == functions && isAbstract && d.Name != "equals"
		})
		if len(abstract) == 1 {
			return q.calleeFor(abstract[0], envOf(owner.Decl.Node, owner))
		} else if abstract != nil {
			break
		}
	}
	return nil
}

// functionType returns a type as that of a function: itself, or its abstract method's. It is nil for any other.
func (q query) functionType(t *typ) *typ {
	if t = nonNull(t); t.Form == binder.Function {
		return t
	}
	method := q.abstractMethod(t)
	if method == nil {
		return nil
	}
	function := &typ{Form: binder.Function}
	if method.receiver != nil {
		function.Text, function.Args = withReceiver, []*typ{method.receiver}
	}
	for _, p := range method.parameters {
		if isJava(method.decl()) {
			p.typ = nonNull(p.typ)
		}
		function.Args = append(function.Args, p.typ)
	}
	function.Args = append(function.Args, q.resultOf(method))
	return function
}

func isHidden(n node) bool { return strings.Contains(annotationOf(n, "Deprecated").Text(), "HIDDEN") }

// canSee reports whether a declaration is accessible at a place.
func (q query) canSee(declaration, at node) bool {
	owner := classAround(declaration)
	if declaration.Is("primary_constructor") {
		owner = declaration.Parent()
	}
	switch {
	case q.isOfOtherPlatform(declaration, at):
		return false
	case !modifiersOf(declaration).Exists():
		return true
	case isHidden(declaration):
		return false
	case !owner.Exists() || !has(declaration, "private", "protected"):
		return true
	case owner.Is("companion_object"):
		owner = classAround(owner)
	}
	if owner.Contains(at) || has(declaration, "private") {
		return owner.Contains(at)
	}
	for class := classAround(at); class.Exists(); class = classAround(class) {
		if q.upcast(q.selfType(class), q.selfType(owner).Decl) != nil {
			return true
		}
	}
	return false
}
