package typescript

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/layout"
	lists "github.com/tenon-refactor/tenon/lang/internal/signature"
	"github.com/tenon-refactor/tenon/provider"
)

// maxSubclassDepth bounds a chain of classes that inherit a constructor, which may be a cycle.
const maxSubclassDepth = 32

// changeUses adapts the calls of a function, or those of a class's constructor. The
// engine lists the uses that are not accounted for.
func (s *resigning) changeUses(usage *provider.Usage, constructs bool, depth int) error {
	for _, member := range usage.Members {
		if class := s.Syntax(member.ID.Path).At(member.ID.Offset).Parent(); constructs {
			s.changeOwnConstruction(class)
		}
	}
	seen := map[provider.Location]bool{}
	for _, use := range usage.Bound {
		if seen[use.Location()] || use.Role == provider.Import {
			continue
		}
		seen[use.Location()], s.resolver = true, s.fork()
		n := s.Syntax(use.Path).At(use.Start)
		if n.Is("string_fragment") {
			n = n.Parent()
		} else if n.Text() == "require" && use.Name == "default" {
			n = n.Parent()
		}
		value := wrapped(accessAt(n))
		if clause := value.Parent(); clause.Is("extends_clause") {
			if err := s.changeSubclass(clause.Parent().Parent(), depth); err != nil {
				return err
			}
		} else if !s.changeUse(n, value, constructs) {
			continue
		}
		s.patch.Accounted = append(s.patch.Accounted, use.Location())
	}
	return nil
}

// changeSubclass adapts super(...), or the uses of a class that inherits the constructor.
func (s *resigning) changeSubclass(class node, depth int) error {
	inherits := true
	for member := range class.Field("body").Children() {
		if !isConstructor(member) {
			continue
		}
		inherits = false
		for n := range member.Walk(func(n node) bool { return !isClass(n) }) {
			if n.Is("super") && n.FieldName() == "function" {
				s.changeCall(n, n.Parent(), n.Parent().Field("arguments"), 0)
			}
		}
	}
	name := class.Field("name")
	if class.Parent().Is("variable_declarator") {
		name = class.Parent().Field("name")
	}
	d := declAt(name)
	switch {
	case !inherits:
		return nil
	case d == nil || depth > maxSubclassDepth:
		s.doubt(class, provider.UsedAsValue, "this class inherits the constructor, and its uses cannot be followed")
		return nil
	}
	usage, err := s.finder.Uses(s.Context(), []provider.SymbolID{d.ID()})
	if err != nil {
		return err
	}
	return s.changeUses(usage, true, depth+1)
}

// changeOwnConstruction adapts new this(...) in a static method, and lists this.constructor.
func (s *resigning) changeOwnConstruction(class node) {
	for this := range occurrences(class, "this") {
		if this.FieldName() == "constructor" && thisHolder(this).HasToken("static") {
			s.changeCall(this, this.Parent(), this.Parent().Field("arguments"), 0)
		} else if access := this.Parent(); access.Field("property").Text() == "constructor" && access.FieldName() != "object" && !isTested(access) &&
			calleeName(access.Parent().Parent()) != "captureStackTrace" {
			s.doubt(access, provider.UsedAsValue, "this may call the constructor")
		}
	}
}

// changeUse reports whether an occurrence is adapted, listed or in need of neither.
func (s *resigning) changeUse(name, value node, constructs bool) bool {
	parent := value.Parent()
	for parent.Is("await_expression", "unary_expression") && parent.FieldName() == "function" {
		parent = parent.Parent()
	}
	alias, isDefault := s.renamedAt(name)
	switch _, key := accessed(parent); {
	case name.Is("comment"), alias.Exists(), isDefault, isTested(value), parent.Is("jsx_closing_element"):
		return true
	case (isCall(parent) || isTag(parent)) && callee(parent) == value:
		s.changeCall(name, parent, parent.Field("arguments"), 0)
		return true
	case key.Exists() && key != value:
		return s.changeForwarded(name, wrapped(parent).Parent(), key.Text())
	case value.Enclosing("type_query").Exists():
		generic := value.Enclosing("type_query").Parent().Parent()
		return constructs && !strings.Contains(generic.Text(), "Parameters") || generic.Field("name").Text() == "ReturnType"
	case isName(name) && spaceAt(name)&valueSpace == 0:
		return true
	case assignmentTo(value).Exists():
		return s.changeAssigned(assignedValue(parent))
	}
	// The key of a member of the family, which is listed if it has no signature.
	return name.FieldName() == "key" && parent.Is("pair") || name.FieldName() == "name" && hasSignature(parent)
}

// isTested reports whether a value is only tested or compared, and so never called.
func isTested(value node) bool {
	parent := wrapped(value).Parent()
	switch operator := parent.Field("operator"); {
	case parent.Is("unary_expression") && parent.FieldName() != "function", wrapped(value).FieldName() == "condition":
		return true
	case operator.Is("&&") && value.FieldName() == "left":
		return true
	case operator.Is("&&", "||"):
		return isTested(parent)
	default:
		return operator.Is("instanceof", "===", "!==", "==", "!=", "in")
	}
}

// changeAssigned adapts a function that is written where a member of the family is assigned.
func (s *resigning) changeAssigned(value node) bool {
	if !isFunction(value) || slices.Contains(s.signatures, value) {
		return isFunction(value) || value.Is("null", "undefined") || isRebinding(value.Parent())
	}
	plan, objection := s.planFor(value)
	if plan != nil {
		return s.changeDeclaration(value, plan) == nil
	}
	return objection == nil
}

// isRebinding reports whether an assignment is this.a = this.a.bind(this), which leaves the parameters as they are.
func isRebinding(assignment node) bool {
	return assignment.Is("assignment_expression") && assignment.Field("right").Text() == assignment.Field("left").Text()+".bind(this)"
}

func isForwarder(method string) bool {
	return method == "call" || method == "apply" || method == "bind"
}

// changeForwarded adapts f.call(self, a), f.apply(self, [a]) and f.bind(self, a). Any other member calls nothing.
func (s *resigning) changeForwarded(name, call node, method string) bool {
	if !isForwarder(method) {
		return true
	}
	list := call.Field("arguments")
	if !call.Is("call_expression") || !list.Is("arguments") || !list.Child(0).Exists() || list.Child(0).Is("spread_element") {
		return false
	}
	switch bound := len(arguments(call)) - 1; {
	case method == "bind" && bound == 0 && isRebinding(call.Parent()):
	case method == "call", method == "bind" && s.lastPosition() < bound:
		s.changeCall(name, call, list, 1)
	case method == "apply" && list.Child(1).Is("array"):
		s.changeCall(name, call, list.Child(1), 0)
	case method == "apply":
		s.doubt(name, provider.SpreadArgument, "the arguments are passed as one list, which hides which fills which parameter")
	default:
		return false
	}
	return true
}

// lastPosition returns the last of the present positions that the change touches.
func (s *resigning) lastPosition() int {
	switch {
	case s.change.Add != nil:
		return s.position
	case s.change.Remove != nil:
		return *s.change.Remove
	}
	last := len(s.change.Order) - 1
	for last > 0 && s.change.Order[last] == last {
		last--
	}
	return last
}

// changeCall adapts the items of a list, after some that are not arguments of the function.
func (s *resigning) changeCall(name, call, list node, leading int) {
	args := arguments(call)
	if list.Is("array") {
		args = slices.Collect(list.Children())
	}
	args = args[leading:]
	shapes := make([]lists.Argument, len(args))
	for i, arg := range args {
		shapes[i].Spread = arg.Is("spread_element")
	}
	plan := s.planForCall(call)
	if plan == nil {
		return
	}
	result := plan.Call(shapes)
	switch {
	case result.Doubt != "":
		s.doubt(name, result.Doubt, "%s", result.Reason)
		return
	case !result.Changed:
		return
	case isTag(call) || list.Is("template_string"):
		s.doubt(name, provider.UnparsedCall, "the language passes the arguments of a tag, so they cannot be changed")
		return
	case list.Exists():
		s.patch.Splices = append(s.patch.Splices, listOf(list).Rewrite(lists.After(leading, result.Entries))...)
	default: // new Shape
		var texts []string
		for _, entry := range result.Entries {
			texts = append(texts, entry.Prefix)
		}
		s.patch.Splices = append(s.patch.Splices, sourceOf(call).Insert(call.End(), "("+strings.Join(texts, ", ")+")"))
	}
	if result.Added != "" {
		s.provide(call, result.Added, valueSpace)
	}
	s.report(name, args, result)
}

// planForCall returns the plan of the signature that a call uses, or nil if that stays as it is.
func (s *resigning) planForCall(call node) *lists.Plan {
	function := s.model
	if len(s.signatures) > 1 {
		if chosen := s.targetOf(call).signatures; len(chosen) == 1 && slices.Contains(s.signatures, chosen[0].node) {
			function = chosen[0].node
		}
	}
	plan, _ := s.planFor(function) // an objection would have ended the change
	return plan
}

func (s *resigning) report(name node, args []node, result lists.Call) {
	var removed []string
	for _, i := range result.Dropped {
		if removed = append(removed, args[i].Text()); hasEffects(args[i]) {
			s.patch.Effects = append(s.patch.Effects, args[i].Location())
		}
	}
	for i, entry := range result.Entries {
		overtakes := func(later layout.Entry) bool {
			return later.Item != layout.New && later.Item < entry.Item && typeOfLiteral(args[later.Item].Text()) == "" && typeOfLiteral(args[entry.Item].Text()) == "" &&
				(hasEffects(args[later.Item]) || hasEffects(args[entry.Item]))
		}
		if slices.ContainsFunc(result.Entries[i+1:], overtakes) {
			s.patch.Effects = append(s.patch.Effects, args[entry.Item].Location())
		}
	}
	s.patch.Calls = append(s.patch.Calls, provider.ChangedCall{Location: name.Location(), Added: result.Added, Removed: strings.Join(removed, ", ")})
}
