package cypher

import (
	"maps"
	"slices"
	"strings"
)

// A scope gives the slot of each visible variable.
type scope map[string]int

// A parser keeps its first error, and from then on sees only the end of the statement.
type parser struct {
	*Query
	tokens       []token
	at           int
	err          *Error
	scope        scope
	depth        int
	nodePatterns int
	aggregating  *projection // where an aggregate belongs, if one may stand here
}

var (
	writes      = strings.Fields("CREATE MERGE SET DELETE DETACH REMOVE DROP ALTER COPY FOREACH INSERT")
	unsupported = strings.Fields("CALL UNION LOAD USE USING EXPLAIN PROFILE SHOW INSTALL ATTACH EXPORT IMPORT BEGIN COMMIT YIELD")
	reserved    = strings.Fields("MATCH OPTIONAL WHERE WITH RETURN UNWIND ORDER SKIP LIMIT AS AND OR XOR WHEN THEN ELSE END DISTINCT")
)

func (p *parser) fail(pos int, format string, args ...any) {
	if p.err == nil {
		p.err = errorAt(p.source, pos, format, args...)
	}
}

func (p *parser) ahead(n int) token {
	if p.err != nil || p.at+n >= len(p.tokens) {
		return p.tokens[len(p.tokens)-1]
	}
	return p.tokens[p.at+n]
}

func (p *parser) peek() token { return p.ahead(0) }

func (p *parser) next() token {
	t := p.peek()
	if t.kind != tokenEnd {
		p.at++
	}
	return t
}

// accept takes the tokens if they all come next.
func (p *parser) accept(texts ...string) bool {
	for i, text := range texts {
		if !p.ahead(i).is(text) {
			return false
		}
	}
	p.at += len(texts)
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(text)
	}
}

func (p *parser) unexpected(wanted string) {
	switch t := p.peek(); {
	case t.kind == tokenEnd:
		p.fail(t.pos, "expected %s, but the statement ends", wanted)
	case slices.ContainsFunc(writes, t.is):
		p.fail(t.pos, "%s is not allowed: the graph is read-only", strings.ToUpper(t.text))
	case slices.ContainsFunc(unsupported, t.is):
		p.fail(t.pos, "%s is not supported", strings.ToUpper(t.text))
	default:
		p.fail(t.pos, "expected %s, but found %.40s", wanted, p.source[t.pos:t.end])
	}
}

func (p *parser) name(what string) token {
	if !p.peek().isName() {
		p.unexpected(what)
	}
	return p.next()
}

// declare makes a slot, which is in scope unless it has no name.
func (p *parser) declare(name string, k kind) int {
	p.slots = append(p.slots, variable{name: name, kind: k})
	if name != "" {
		p.scope[name] = len(p.slots) - 1
	}
	return len(p.slots) - 1
}

func (p *parser) declareNew(name token, k kind) int {
	if _, taken := p.scope[name.text]; taken {
		p.fail(name.pos, "the variable %s is already defined", name.text)
	}
	return p.declare(name.text, k)
}

func (p *parser) read(slot, pos int) *expr {
	p.slots[slot].read = true
	return &expr{op: opVariable, pos: pos, slot: slot}
}

func (p *parser) kindOf(e *expr) kind {
	if e.op == opVariable {
		return p.slots[e.slot].kind
	}
	return kindNull
}

func (p *parser) statement() {
	for p.err == nil && p.columns == nil {
		p.clause()
	}
	p.accept(";")
	if p.peek().kind != tokenEnd {
		p.unexpected("the end of the statement")
	}
	asSet := false
	for _, c := range slices.Backward(p.clauses) {
		if c.project != nil {
			asSet = c.project.ignoresRepeats(asSet)
		} else if c.match != nil {
			c.match.asSet = asSet
		}
	}
}

// ignoresRepeats reports whether a repeated input row can never change the answer, given the same of the later clauses.
func (c *projection) ignoresRepeats(later bool) bool {
	if len(c.aggregates) > 0 {
		return !slices.ContainsFunc(c.aggregates, func(a *expr) bool { return !a.distinct && a.name != "min" && a.name != "max" })
	}
	return c.distinct || later && c.skip == nil && c.limit == nil
}

func (p *parser) clause() {
	switch pos := p.peek().pos; {
	case p.accept("MATCH"):
		// Consecutive clauses are planned as one, so that the search can start in any of them.
		if n := len(p.clauses); n == 0 || p.clauses[n-1].match == nil || p.clauses[n-1].match.optional {
			p.clauses = append(p.clauses, clause{match: &match{}})
		}
		p.patterns(p.clauses[len(p.clauses)-1].match)
	case p.accept("OPTIONAL"):
		p.expect("MATCH")
		c := &match{optional: true}
		p.patterns(c)
		p.clauses = append(p.clauses, clause{match: c})
	case p.accept("UNWIND"):
		list := p.expression()
		p.expect("AS")
		p.clauses = append(p.clauses, clause{unwind: &unwind{list, p.declareNew(p.name("a variable"), p.itemKind(list))}})
	case p.accept("WITH"):
		if c := p.projection(pos, true); p.accept("WHERE") {
			c.where = p.expression()
		}
	case p.accept("RETURN"):
		for _, item := range p.projection(pos, false).items {
			p.columns = append(p.columns, item.name)
		}
	default:
		p.unexpected("MATCH, OPTIONAL MATCH, UNWIND, WITH or RETURN")
	}
}

func (p *parser) projection(pos int, needsNames bool) *projection {
	c := &projection{pos: pos, distinct: p.accept("DISTINCT")}
	p.clauses = append(p.clauses, clause{project: c})
	p.aggregating = c
	p.items(c, needsNames)
	after := scope{}
	for i := range c.items {
		item := &c.items[i]
		if _, taken := after[item.name]; taken {
			p.fail(item.value.pos, "two columns are named %s", item.name)
		}
		item.slot = p.declare(item.name, p.kindOf(item.value))
		after[item.name] = item.slot
	}
	if len(c.aggregates) == 0 {
		p.aggregating = nil
	}
	if p.accept("ORDER") {
		p.expect("BY")
		p.sortKeys(c)
	}
	p.aggregating, p.scope = nil, scope{}
	if p.accept("SKIP") {
		c.skip = p.expression()
	}
	if p.accept("LIMIT") {
		c.limit = p.expression()
	}
	p.scope = after
	p.regroup(c)
	return c
}

func (p *parser) items(c *projection, needsNames bool) {
	if pos := p.peek().pos; p.accept("*") {
		for _, name := range slices.Sorted(maps.Keys(p.scope)) {
			c.items = append(c.items, item{name: name, value: p.read(p.scope[name], pos)})
		}
		if len(c.items) == 0 {
			p.fail(pos, "* needs a variable in scope")
		}
		if !p.accept(",") {
			return
		}
	}
	for more := true; more; more = p.accept(",") {
		start, aggregates := p.peek().pos, len(c.aggregates)
		it := item{value: p.expression()}
		it.aggregated = len(c.aggregates) > aggregates
		switch {
		case p.err != nil:
			return
		case p.accept("AS"):
			it.name = p.name("a name").text
		case it.value.op == opVariable:
			it.name = p.slots[it.value.slot].name
		case needsNames:
			p.fail(start, "an expression in WITH needs a name: add AS")
		default:
			it.name = p.source[start:p.tokens[p.at-1].end]
		}
		c.items = append(c.items, it)
	}
}

func (p *parser) sortKeys(c *projection) {
	for more := true; more; more = p.accept(",") {
		key := sortKey{value: p.expression()}
		if !p.accept("ASC") && !p.accept("ASCENDING") {
			key.descending = p.accept("DESC") || p.accept("DESCENDING")
		}
		c.order = append(c.order, key)
	}
}

// regroup makes what is computed after grouping or DISTINCT read the columns, since the input rows are gone by then.
func (p *parser) regroup(c *projection) {
	if p.err != nil || !c.distinct && len(c.aggregates) == 0 {
		return
	}
	kept := map[int]bool{}
	for _, item := range c.items {
		kept[item.slot] = true
	}
	for _, a := range c.aggregates {
		kept[a.slot] = true
	}
	rewrite := func(e *expr) {
		c.useColumns(e)
		e.reads(func(slot int) {
			if !kept[slot] {
				p.fail(e.pos, "%s is not available after grouping or DISTINCT: make it a column", p.slots[slot].name)
			}
		})
	}
	for _, item := range c.items {
		if item.aggregated {
			rewrite(item.value)
		}
	}
	for _, key := range c.order {
		rewrite(key.value)
	}
}

func (c *projection) useColumns(e *expr) {
	if e.op == opAggregate || e.op == opLiteral {
		return
	}
	for _, item := range c.items {
		if !item.aggregated && item.value.same(e) {
			*e = expr{op: opVariable, pos: e.pos, slot: item.slot}
			return
		}
	}
	for _, arg := range e.args {
		c.useColumns(arg)
	}
}
