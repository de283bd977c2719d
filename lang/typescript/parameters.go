package typescript

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/lang/internal/layout"
	lists "github.com/tenon-refactor/tenon/lang/internal/signature"
	"github.com/tenon-refactor/tenon/provider"
)

// planFor returns the change as it applies to one signature. It is nil, with no
// objection, where the signature ends before the change.
func (s *resigning) planFor(function node) (*lists.Plan, *provider.Objection) {
	var params []lists.Parameter
	for _, param := range parameters(function) {
		params = append(params, lists.Parameter{Name: strings.TrimPrefix(patternOf(param).Text(), "..."), Variadic: isRest(param)})
	}
	change, first := s.change, 0
	switch {
	case change.Add != nil:
		added := *change.Add
		added.Position, change.Add, first = &s.position, &added, s.position-1
	case change.Remove != nil:
		first = *change.Remove
	case function != s.model:
		for ; first < len(change.Order) && change.Order[first] == first; first++ {
		}
		change.Order = slices.Clone(change.Order[:min(len(change.Order), len(params))])
		for len(change.Order) < len(params) {
			change.Order = append(change.Order, len(change.Order))
		}
	}
	dropsRest := change.Remove != nil && first == fixedCount(s.model) && first == fixedCount(function)
	switch {
	case len(params) > fixedCount(function) && first >= fixedCount(function) && !dropsRest && (function != s.model || change.Add != nil):
		return nil, decline(provider.Conflicting, []node{function}, "a rest parameter here takes the place of the change")
	case function == s.model:
	case first >= len(params):
		return nil, nil
	case slices.ContainsFunc(change.Order, func(from int) bool { return from >= len(params) }):
		return nil, decline(provider.Conflicting, []node{function}, "this signature has too few parameters for the new order")
	}
	plan, objection := lists.For(change, params)
	if plan != nil {
		plan.Filler = "undefined"
	}
	return plan, objection
}

func (s *resigning) changeDeclarations() error {
	if s.change.Add != nil {
		s.placeNew()
	}
	if _, objection := s.planFor(s.model); objection != nil && s.patch.Objection == nil {
		s.patch.Objection = objection
	}
	for _, function := range s.signatures {
		plan, objection := s.planFor(function)
		switch {
		case s.patch.Objection != nil:
			return nil
		case objection != nil:
			s.patch.Objection = objection
		case plan != nil:
			if err := s.changeDeclaration(function, plan); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *resigning) changeDeclaration(function node, plan *lists.Plan) error {
	params, added := parameters(function), ""
	if plan.Add != nil {
		added = s.newParameter(function)
		s.checkCapture(function)
	} else if plan.Remove != nil {
		if err := s.checkRemoval(function, params[*plan.Remove]); err != nil {
			return err
		}
	}
	entries := plan.Declaration(added)
	s.checkOrder(function, entries)
	if plan.Add == nil || s.position < len(params) {
		for use := range occurrences(function.Field("body"), "arguments") {
			if isLexicalUse(use) && thisHolder(use) == function {
				s.doubt(use, provider.SpreadArgument, "this reads the arguments by position")
			}
		}
	}
	s.patch.Splices = slices.Concat(s.patch.Splices, rewriteParameters(function, entries), s.redocument(function, entries))
	return nil
}

func rewriteParameters(function node, entries []layout.Entry) []provider.Splice {
	only := function.Field("parameter")
	if !only.Exists() {
		list := listOf(function.Field("parameters"))
		return list.Rewrite(lists.After(len(list.Items)-len(parameters(function)), entries))
	}
	parts := []provider.Part{{Text: "("}}
	for i, entry := range entries {
		if i > 0 {
			parts = append(parts, provider.Part{Text: ", "})
		}
		if parts = append(parts, provider.Part{Text: entry.Prefix}); entry.Item != layout.New {
			parts = append(parts, provider.Part{Copy: only.Location()})
		}
	}
	return []provider.Splice{{Location: only.Location(), Parts: append(parts, provider.Part{Text: ")"})}}
}

// checkCapture objects to a new parameter whose name the function uses or declares already.
func (s *resigning) checkCapture(function node) {
	name := s.change.Add.Name
	var places []node
	for n := range occurrences(function, name) {
		if d := declAt(n); d != nil && (d.Scope == function && d.Node != function || d.Scope == function.Field("body")) && d.Space&valueSpace != 0 {
			places = append(places, n)
		} else if scope := declaringScope(n, name, valueSpace); isLexicalUse(n) && spaceAt(n)&valueSpace != 0 && !function.Field("body").Contains(scope) {
			places = append(places, n)
		}
	}
	if places != nil {
		s.object(provider.Conflicting, places, "%s is a name in the function already, and the new parameter would take it over", name)
	}
}

// checkRemoval objects to removing a parameter that is still used, and lists what else depends on it.
func (s *resigning) checkRemoval(function, param node) error {
	if function == s.model {
		s.patch.Removed = strings.TrimPrefix(patternOf(param).Text(), "...")
	}
	var places []node
	for name := range patternNames(patternOf(param)) {
		d := declAt(name)
		if d == nil {
			continue
		}
		places = append(places, slices.DeleteFunc(usesOf(d), param.Contains)...)
		if !isParameterProperty(param) {
			continue
		}
		usage, err := s.finder.Uses(s.Context(), []provider.SymbolID{d.ID()})
		if err != nil {
			return err
		}
		for _, use := range usage.Bound {
			if n := s.Syntax(use.Path).At(use.Start); n != name && !n.Is("comment") && !slices.Contains(places, n) {
				places = append(places, n)
			}
		}
	}
	if places != nil {
		s.object(provider.Conflicting, places, "%s is still used", patternOf(param).Text())
	}
	s.checkInference(function, param)
	return nil
}

// checkInference lists the types that calls would no longer settle without a parameter.
func (s *resigning) checkInference(function, param node) {
	holder := function
	if isConstructor(function) {
		holder = function.Parent().Parent()
	}
	for _, d := range typeParameters(holder) {
		inside := func(n node) bool { return len(slices.Collect(occurrences(n, d.Name))) > 0 }
		if inside(param) && !slices.ContainsFunc(parameters(function), func(other node) bool { return other != param && inside(other) }) {
			s.doubt(d.Ident, provider.Unproven, "calls could no longer infer %s", d.Name)
		}
	}
	if own := parameters(s.model)[*s.change.Remove]; !isFunction(function) && slices.ContainsFunc(s.signatures, func(other node) bool {
		params := parameters(other)
		return !isFunction(other) && areOverloads(other, function) && len(params) > *s.change.Remove &&
			annotation(params[*s.change.Remove], "type").Text() != annotation(param, "type").Text()
	}) {
		s.doubt(param, provider.Unproven, "%s tells the overloads apart, so calls may choose another", patternOf(own).Text())
	}
}

// checkOrder objects to a required parameter after an optional one, and to a default that reads a later parameter.
func (s *resigning) checkOrder(function node, entries []layout.Entry) {
	params := parameters(function)
	var lastOptional node
	for i, entry := range entries {
		var param node
		if entry.Item != layout.New {
			param = params[entry.Item]
		}
		if lastOptional.Exists() && (param.Exists() && isRequired(param) || !param.Exists() && s.change.Add.Default == "") {
			s.object(provider.Conflicting, []node{lastOptional}, "a required parameter cannot follow an optional one")
		}
		if param.Is("optional_parameter") {
			lastOptional = param
		}
		for _, later := range entries[i+1:] {
			if later.Item == layout.New || later.Item > entry.Item && param.Exists() {
				continue
			}
			for name := range patternNames(patternOf(params[later.Item])) {
				inNew := !param.Exists() && len(provider.NewFile("", []byte(s.change.Add.Default)).Find(name.Text())) > 0 && typeOfLiteral(s.change.Add.Default) == ""
				if d := declAt(name); inNew || d != nil && slices.ContainsFunc(usesOf(d), param.Contains) {
					s.object(provider.Conflicting, []node{name}, "%s would be used before it is declared", name.Text())
				}
			}
		}
	}
}

var paramLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`@(?:param|arg|argument)\s+(?:\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}\s*)?\[?(?:\.\.\.)?([\w$]+)`)
})

// commentOf returns the JSDoc comment of a function, in TypeScript too.
func commentOf(function node) node {
	for function.Parent().Is("variable_declarator", "lexical_declaration", "variable_declaration", "pair", "public_field_definition", "assignment_expression") {
		function = function.Parent()
	}
	e := extentOf(statementOf(function))
	for at := e.Attributes - 1; at >= e.Comments; at-- {
		if comment := function.Root().At(at); comment.Is("comment") && strings.HasPrefix(comment.Text(), "/**") {
			return comment
		}
	}
	return docOf(function)
}

// paramBlocks returns, for each parameter, the text of its @param and of those for its members.
func paramBlocks(comment node, params []node) []provider.Span {
	blocks, text := make([]provider.Span, len(params)), strings.TrimSuffix(comment.Text(), "*/")
	var subjects []string
	for _, m := range paramLine().FindAllStringSubmatchIndex(text, -1) {
		subject, end := text[m[2]:m[3]], len(text)
		if next := tagStart().FindStringIndex(text[m[1]:]); next != nil {
			end = m[1] + next[0]
		}
		if !slices.Contains(subjects, subject) {
			subjects = append(subjects, subject)
		}
		i := slices.IndexFunc(params, func(p node) bool { return strings.TrimPrefix(patternOf(p).Text(), "...") == subject })
		if at := slices.Index(subjects, subject); i < 0 && at < len(params) && patternOf(params[at]).Is("object_pattern", "array_pattern") {
			i = at
		}
		if i < 0 {
			continue
		} else if blocks[i].IsZero() {
			blocks[i].Start = comment.Start() + m[0]
		}
		blocks[i].End = comment.Start() + len(strings.TrimRight(text[:end], " \t\r\n*"))
	}
	return blocks
}

// redocument makes the @param tags follow the parameters.
func (s *resigning) redocument(function node, entries []layout.Entry) (splices []provider.Splice) {
	comment, source := commentOf(function), sourceOf(function)
	blocks := paramBlocks(comment, parameters(function))
	margin := func(block provider.Span) string {
		return source.Text(provider.Span{Start: source.LineStart(block.Start), End: block.Start})
	}
	hasOwnLines := func(block provider.Span) bool {
		return strings.TrimSpace(margin(block)) == "*" && source.NextLine(block.End) < comment.End()
	}
	switch {
	case s.change.Remove != nil:
		if block := blocks[*s.change.Remove]; !block.IsZero() && hasOwnLines(block) {
			splices = append(splices, provider.Splice{Location: source.At(source.LineStart(block.Start), source.NextLine(block.End))})
		} else if !block.IsZero() {
			splices = append(splices, provider.Splice{Location: source.At(block.Start, block.End)})
		}
	case len(blocks) == 0 || slices.Contains(blocks, provider.Span{}):
	case s.change.Order != nil:
		for i, entry := range entries {
			if entry.Item != i {
				splices = append(splices, provider.Splice{Location: locate(comment, blocks[i]), Parts: []provider.Part{{Copy: locate(comment, blocks[entry.Item])}}})
			}
		}
	case isJavaScript(function) && !slices.ContainsFunc(blocks, func(block provider.Span) bool { return !hasOwnLines(block) }):
		at := source.LineStart(blocks[0].Start)
		if s.position > 0 {
			at = source.NextLine(blocks[s.position-1].End)
		}
		splices = append(splices, source.Insert(at, margin(blocks[0])+s.newTag()+"\n"))
	}
	return splices
}

// newTag returns the @param that gives an added parameter its type in JavaScript.
func (s *resigning) newTag() string {
	added := s.change.Add
	name, typeText := added.Name, "*"
	for _, known := range []string{typeOfLiteral(added.Value), typeOfLiteral(added.Default), added.Type} {
		if known != "" {
			typeText = known
		}
	}
	if added.Default != "" {
		name = "[" + name + "]"
	}
	return "@param {" + typeText + "} " + name
}
