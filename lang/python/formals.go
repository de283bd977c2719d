package python

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	arity "github.com/tenon-refactor/tenon/lang/internal/signature"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A formal is a parameter that callers fill: one of a function's but for self, or a record's field.
type formal struct {
	name     string
	node     syntax.Node
	passing  passing
	optional bool
}

func (f formal) takesPosition() bool {
	return f.passing == byPosition || f.passing == byPositionOrKeyword
}

func (f formal) abstract() arity.Parameter {
	return arity.Parameter{
		Name: f.name, Variadic: f.passing == restPositional, Keywords: f.passing == restKeywords,
		KeywordOnly: f.passing == byKeyword, PositionalOnly: f.passing == byPosition,
	}
}

// receiversOf returns 1 for a function whose first parameter is self or cls.
func receiversOf(function syntax.Node) int {
	if parameters := parametersOf(function); hasReceiver(function) && len(parameters) > 0 && parameters[0].takesPosition() {
		return 1
	}
	return 0
}

func formalOf(p parameter) formal {
	return formal{name: p.name.Text(), node: p.node, passing: p.passing, optional: p.fallback().Exists()}
}

func formalsOf(function syntax.Node) []formal {
	return xslices.Map(parametersOf(function)[receiversOf(function):], formalOf)
}

// orderFault says why Python would reject a list of parameters.
func orderFault(formals []formal) string {
	for i := 1; i < len(formals); i++ {
		switch before, f := formals[i-1], formals[i]; {
		case before.optional && before.takesPosition() && f.takesPosition() && !f.optional:
			return "a parameter without a default cannot follow one that has a default"
		case before.passing == restKeywords:
			return "no parameter can follow **kwargs"
		}
	}
	return ""
}

// fieldsOf returns the parameters of a record's generated constructor: the fields
// of its ancestors and then its own, with the keyword-only ones last.
func (q query) fieldsOf(class *binder.Decl) (formals []formal) {
	for _, owner := range slices.Backward(q.lineage(binder.InstanceOf(class))) {
		if owner.Form != binder.Instance || isEmbedded(owner.Decl.Node) || !q.isRecord(owner.Decl) {
			continue
		}
		named := q.takesOnlyKeywords(owner.Decl)
		for _, d := range scopeOf(owner.Decl.Node).Decls {
			if lastName(d.Node.Field("type")) == "KW_ONLY" {
				named = true
			} else if f, ok := formalOfField(d, named); ok {
				if i := slices.IndexFunc(formals, func(other formal) bool { return other.name == f.name }); i >= 0 {
					formals[i] = f
				} else {
					formals = append(formals, f)
				}
			}
		}
	}
	slices.SortStableFunc(formals, func(a, b formal) int { return int(a.passing) - int(b.passing) })
	return formals
}

func (q query) takesOnlyKeywords(record *binder.Decl) bool {
	return q.isModel(record) || q.derivesFromStandard(record, "TypedDict") || slices.ContainsFunc(decoratorsOf(record.Node), func(decorator syntax.Node) bool {
		return keywordValue(decorator.Field("arguments"), "kw_only").Text() == "True"
	})
}

func formalOfField(d *binder.Decl, named bool) (formal, bool) {
	value := d.Node.Field("right")
	f := formal{name: d.Name, node: d.Node, optional: value.Exists()}
	if options := value.Field("arguments"); slices.Contains([]string{"field", "ib", "attrib"}, lastName(value.Field("function"))) {
		if keywordValue(options, "init").Text() == "False" {
			return f, false
		}
		if own := keywordValue(options, "kw_only"); own.Exists() {
			named = own.Text() == "True"
		}
		f.optional = strings.Contains(options.Text(), "default") || strings.Contains(options.Text(), "factory")
	}
	if named {
		f.passing = byKeyword
	}
	return f, isRecordField(d)
}

// rewriteParameters gives a function the formals, and the / and * that they need.
// A formal without a node is the new one, whose text is added.
func rewriteParameters(function syntax.Node, formals []formal, added string) []provider.Splice {
	list := function.Field("parameters")
	if !list.Exists() {
		return []provider.Splice{sourceOf(function).Insert(function.Start()+len("lambda"), " "+added)}
	}
	all := append(xslices.Map(parametersOf(function)[:receiversOf(function)], formalOf), formals...)
	entryOf := func(n syntax.Node, text string) layout.Entry {
		if n.Exists() {
			return layout.Entry{Item: n.Position()}
		}
		return layout.Entry{Item: layout.New, Prefix: text}
	}
	var entries []layout.Entry
	for i, f := range all {
		if f.passing == byKeyword && (i == 0 || all[i-1].takesPosition()) {
			entries = append(entries, entryOf(list.ChildOfKind("keyword_separator"), "*"))
		}
		entries = append(entries, entryOf(f.node, added))
		if f.passing == byPosition && (i+1 == len(all) || all[i+1].passing != byPosition) {
			entries = append(entries, entryOf(list.ChildOfKind("positional_separator"), "/"))
		}
	}
	if entries == nil && function.Is("lambda") {
		return []provider.Splice{provider.Replace(sourceOf(list).At(function.Start()+len("lambda"), list.End()), "")}
	}
	return listOf(list).Rewrite(entries)
}

// rewriteFields is rewriteParameters for the fields that a record declares itself.
func rewriteFields(class syntax.Node, before, after []formal, added string) (splices []provider.Splice, ok bool) {
	s, body := sourceOf(class), class.Field("body")
	isOwn := func(f formal) bool { return statementOf(f.node).Parent() == body }
	lines := func(f formal) provider.Location {
		span := fullSpanOf(statementOf(f.node))
		return s.At(span.Start, s.LineEnd(span.End))
	}
	if !s.StartsLine(body.Child(0).Start()) {
		return nil, false
	}
	indent := s.Indent(body.Child(0).Start())
	if i := slices.IndexFunc(after, func(f formal) bool { return !f.node.Exists() }); i >= 0 {
		switch {
		case i < len(before) && isOwn(before[i]) && before[i].passing == after[i].passing:
			return []provider.Splice{s.Insert(lines(before[i]).Start, added+"\n"+indent)}, true
		case i > 0 && isOwn(before[i-1]) && before[i-1].passing == after[i].passing:
			return []provider.Splice{s.Insert(lines(before[i-1]).End, "\n"+indent+added)}, true
		case slices.ContainsFunc(before, isOwn) || i < len(before):
			return nil, false
		case isDocstring(body.Child(0)):
			return []provider.Splice{s.Insert(s.LineEnd(body.Child(0).End()), "\n\n"+indent+added)}, true
		}
		return []provider.Splice{s.Insert(commentsStart(body.Child(0)), added+"\n"+indent)}, true
	}
	for i, f := range before {
		switch {
		case i < len(after) && after[i] == f:
		case !isOwn(f):
			return nil, false
		case len(after) < len(before):
			return removeStatements([]syntax.Node{statementOf(f.node)}), true
		default:
			splices = append(splices, provider.Splice{Location: lines(f), Parts: []provider.Part{{Copy: lines(after[i])}}})
		}
	}
	return splices, true
}
