package kotlin

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A cast is a test, a conversion or an assignment that may narrow the type of a subject.
type cast struct {
	node, subject node
	// isIndirect is true for one of another variable that holds the subject, or in a function's contract.
	isIndirect bool
}

var casts syntax.Note[map[string][]cast]

var keyNoise = strings.NewReplacer("?.", ".", "!!", "", "this.", "")

func subjectKey(n node) string {
	const longest = 100
	if n = unwrapped(n); len(n.Text()) > longest {
		return ""
	} else if n.Is("this_expression") {
		return "this"
	} else if n.Is("identifier") {
		return n.Text()
	}
	return keyNoise.Replace(n.Text())
}

// castsIn returns those of a file by the text of their subjects.
func castsIn(root node) map[string][]cast {
	return casts.Of(root, func() map[string][]cast {
		all := map[string][]cast{}
		add := func(n, subject node) {
			if key := subjectKey(subject); key != "" {
				all[key] = append(all[key], cast{node: n, subject: unwrapped(subject)})
			}
		}
		var copies []node
		for n := range root.Walk(nil) {
			switch n.Kind() {
			case "property_declaration":
				if nameAtEnd(valueOf(n)).Exists() || valueOf(n).Is("this_expression") {
					copies = append(copies, n)
				}
			case "is_expression", "as_expression":
				add(n, n.Child(0))
			case "assignment":
				if n.HasToken("=") && n.Child(0).Is("identifier") {
					add(n, n.Child(0))
				}
			case "type_test":
				subject := n.Parent().Parent().ChildOfKind("when_subject")
				add(n, subject.LastChild())
				add(n, subject.ChildOfKind("variable_declaration").ChildOfKind("identifier"))
			case "call_expression":
				if n.Child(0).Text() == "assertIs" {
					add(n, n.ChildOfKind("value_arguments").Child(0).LastChild())
				}
			}
		}
		for _, n := range copies {
			for _, c := range all[declOf(n).Name] {
				if key := subjectKey(valueOf(n)); n.Parent().Contains(c.node) && !c.node.Is("assignment") && !c.isIndirect {
					all[key] = append(all[key], cast{c.node, valueOf(n), true})
				}
			}
		}
		return all
	})
}

// castsBefore returns those of a subject that come before a place in its function.
func (q query) castsBefore(at node, key string) []cast {
	all, promised := castsIn(at.Root())[key], q.promisedIn(at.Root())[key]
	if all == nil && promised == nil {
		return nil
	}
	function := at
	for outer := range at.Ancestors() {
		if isFunction(outer) || outer.Is("property_declaration", "anonymous_initializer") {
			function = outer
		}
	}
	return append(xslices.Filter(all, func(c cast) bool { return c.node.End() <= at.Start() && function.Contains(c.node) }),
		xslices.Filter(promised, func(c cast) bool { return c.subject.End() <= at.Start() && function.Contains(c.subject) })...)
}

// promisedIn returns the casts that a file's calls may make, by the contracts of the repository's functions of their names.
func (q query) promisedIn(root node) map[string][]cast {
	return q.promises.Get(q.Task, root, nil, func() map[string][]cast {
		all := map[string][]cast{}
		for _, test := range q.contracts() {
			for _, name := range q.usesOfName(root, test.Enclosing("function_declaration").Field("name").Text()) {
				if c := callAt(name); c != nil {
					for _, subject := range append(xslices.Map(c.arguments, func(a argument) node { return a.value }), qualifierOf(name)) {
						all[subjectKey(subject)] = append(all[subjectKey(subject)], cast{test, subject, true})
					}
				}
			}
		}
		return all
	})
}

// contracts returns the tests in "returns() implies (x is T)".
func (q query) contracts() []node {
	return q.implied.Get(q.Task, struct{}{}, nil, func() (tests []node) {
		for _, root := range q.SyntaxOfAll(xslices.Map(q.selected("implies", hasContract), (*provider.File).Path)) {
			for _, name := range q.usesOfName(root, "implies") {
				tests = append(tests, xslices.Filter(slices.Collect(name.Next().Walk(nil)), func(n node) bool { return n.Is("is_expression") })...)
			}
		}
		return xslices.Filter(tests, func(test node) bool { return test.Enclosing("function_declaration").Exists() })
	})
}

var hasContract = &provider.Filter{Match: isSource, Keep: func(file *provider.File, _ string) bool { return file.Holds("contract") }}

// narrowed returns the type of a variable or a path at a place.
func (q query) narrowed(at node, key string, declared *typ) *typ {
	before := q.castsBefore(at, key)
	if before == nil {
		return declared
	}
	own := q.subjectOf(at)
	if name := xslices.First(xslices.First(localsNamed(at, key, values))); name != nil && callAt(at) != nil {
		own = name.Node
	}
	d := declOf(own)
	isWritten := isLocal(d) && writtenType(own).Exists()
	before = xslices.Filter(before, func(c cast) bool { return (isWritten || !c.node.Is("assignment")) && q.subjectOf(c.subject) == own })
	return q.applyCasts(at, declared, before, own.Exists() && isStable(d))
}

// subjectOf returns what declares the last name of a path.
func (q query) subjectOf(n node) node {
	name := n
	if n.Is("navigation_expression") {
		name = lastName(n)
	}
	if d := declaredAt(name); d != nil {
		return d.Node
	} else if name.Is("identifier") && callAt(name) == nil {
		if c := xslices.First(q.meaningOf(name).callees); c != nil {
			return c.node
		}
	}
	return node{}
}

func (q query) narrowedThis(at node, around surrounding) *typ {
	before := xslices.Filter(q.castsBefore(at, "this"), func(c cast) bool { return around.owner.Exists() && q.thisAt(c.subject).owner == around.owner })
	return q.applyCasts(at, around.receiver, before, true)
}

func (q query) applyCasts(at node, declared *typ, before []cast, isStable bool) *typ {
	var proven, possible []*typ
	for _, c := range before {
		holds := overload.Maybe
		if !c.isIndirect {
			holds = q.holds(c.node, at)
		}
		if holds == overload.No {
			continue
		}
		switch t := q.castType(c.node, declared); {
		case holds == overload.Yes && isStable:
			proven = append(proven, t)
		case t.Form != binder.Unknown && t.Form != binder.Never && t.Form != binder.Literal && !t.Equal(nonNull(declared)):
			possible = append(possible, t)
		}
	}
	if proven != nil && (declared.Form == binder.Unknown || q.fits(proven[0], nonNull(declared), nil) == overload.Yes) && len(proven) == 1 {
		declared = proven[0]
	} else if proven != nil {
		declared = &typ{Form: binder.Intersection, Args: append(proven, nonNull(declared))}
	}
	if possible != nil {
		return &typ{Form: perhapsForm, Args: slices.Insert(possible, 0, declared)}
	}
	return declared
}

// castType returns the type that a cast gives. One with no arguments, as in "is List", takes those of the subject.
func (q query) castType(n node, declared *typ) *typ {
	switch {
	case n.Is("assignment"):
		return nonNull(q.typeOf(n.LastChild()))
	case n.Is("call_expression"):
		return nonNull(q.typeFrom(n.ChildOfKind("type_arguments").Child(0)))
	}
	t, known := nonNull(q.typeFrom(n.LastChild())), nonNull(declared)
	if t.Form != binder.Instance || known.Form != binder.Instance || t.Args == nil || n.LastChild().ChildOfKind("type_arguments").Exists() {
		return t
	}
	self := q.selfType(t.Decl.Node)
	in := &inference{query: q, free: allTypeParameters(t.Decl.Node)}
	if super := q.upcast(self, known.Decl); super != nil {
		in.match(super, known, false)
	}
	return q.Substitute(self, in.env(binder.UnknownType("a type argument is not given")))
}

// holds reports whether a cast is in force at a later place.
func (q query) holds(n, at node) overload.Fit {
	switch parent := n.Parent(); {
	case n.Is("assignment"):
		return overload.Maybe
	case n.Is("as_expression") && n.HasToken("as?"):
		if parent.HasToken("?:") && exits(parent.LastChild()) {
			return hasRun(parent, at)
		}
		return overload.Maybe
	case n.Is("as_expression", "call_expression"):
		return hasRun(n, at)
	}
	return q.implies(n, !n.HasToken("!is"), at)
}

// implies reports whether a condition is known to have had a value when a place is reached.
func (q query) implies(condition node, value bool, at node) overload.Fit {
	switch parent := condition.Parent(); {
	case parent.Is("parenthesized_expression"):
		return q.implies(parent, value, at)
	case parent.Is("unary_expression") && parent.HasToken("!"):
		return q.implies(parent, !value, at)
	case parent.HasToken("&&"), parent.HasToken("||"):
		if continues := parent.HasToken("&&") == value; parent.Contains(at) {
			return overload.FitIf(continues)
		} else if continues {
			return q.implies(parent, value, at)
		}
		return min(q.implies(parent, value, at), overload.Maybe)
	case parent.Is("if_expression", "while_statement") && condition.FieldName() == "condition":
		taken, other := condition.Next(), partAfter(parent, "else")
		if !value {
			taken, other = other, taken
		}
		switch {
		case parent.Contains(at):
			return overload.FitIf(taken.Contains(at))
		case parent.Is("if_expression") && exits(other):
			return hasRun(parent, at)
		case value && !other.Exists():
			return overload.No
		}
	case parent.Is("when_entry") && condition.FieldName() == "condition":
		return impliedByEntry(condition, value, at)
	case parent.Is("value_argument") && value && slices.Contains([]string{"require", "check", "assertTrue"}, calleeOf(callAround(condition)).Text()):
		return hasRun(callAround(condition), at)
	}
	return overload.Maybe
}

func impliedByEntry(condition node, value bool, at node) overload.Fit {
	entry := condition.Parent()
	// A guard's if is respelled as a comma.
	hasGuard := strings.HasPrefix(condition.NextPart().Text(), "i")
	isAlone := entry.Child(0) == condition && (hasGuard || entry.Child(1) == entry.LastChild())
	switch {
	case !entry.Parent().Contains(at):
		return overload.Maybe
	case entry.Contains(at) != value:
		return overload.No
	case isAlone && (value || !hasGuard):
		return overload.Yes
	}
	return overload.Maybe
}

// hasRun reports whether an expression is surely evaluated before a later place.
func hasRun(n, at node) overload.Fit {
	for parent := n.Parent(); parent.Exists(); n, parent = parent, parent.Parent() {
		isBranch := parent.Is("if_expression", "when_entry") && n.FieldName() != "condition" || parent.Is("when_expression") && n.Is("when_entry")
		switch {
		case parent.Contains(at) && isBranch:
			return overload.No
		case parent.Contains(at):
			return overload.FitIf(!parent.Is("try_expression"))
		case parent.Is("block", "lambda_literal"), isBranch, parent.Is("binary_expression") && n.FieldName() == "right":
			return overload.Maybe
		}
	}
	return overload.Maybe
}

// exits reports whether a branch never completes.
func exits(n node) bool {
	for n.Is("block") {
		n = n.LastChild()
	}
	return isJump(n) || n.Is("call_expression") && slices.Contains([]string{"error", "TODO", "fail"}, n.Child(0).Text())
}
