package cypher

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// edgeTypes are the values of CodeRelation's type property, each of which may stand for it: [:CALLS].
var edgeTypes = strings.Fields(`CONTAINS DEFINES HAS_METHOD HAS_PROPERTY MEMBER_OF STEP_IN_PROCESS CALLS IMPORTS ACCESSES USES
	EXTENDS IMPLEMENTS METHOD_OVERRIDES METHOD_IMPLEMENTS HANDLES_ROUTE FETCHES HANDLES_TOOL ENTRY_POINT_OF WRAPS QUERIES INJECTS
	PUBLISHES_TO CONSUMES_FROM CONDITIONAL_ON DECLARES ADVISED_BY CFG CDG REACHING_DEF POST_DOMINATE TAINTED SANITIZES TAINT_PATH`)

// patterns adds one clause's patterns and its WHERE to c.
func (p *parser) patterns(c *match) {
	c.pos = p.peek().pos
	group := p.newGroup()
	for more := true; more; more = p.accept(",") {
		p.pattern(c, group)
	}
	if p.accept("WHERE") {
		c.addFilter(p.expression())
	}
}

func (p *parser) newGroup() int {
	p.groups++
	return p.groups - 1
}

func (p *parser) pattern(c *match, group int) {
	var name token
	if p.peek().isName() && p.ahead(1).is("=") {
		name = p.next()
		p.next()
	}
	if t := p.peek(); t.kind == tokenWord && p.ahead(1).is("(") {
		p.fail(t.pos, "%s is not supported in a pattern", t.text)
	}
	whole := &path{start: p.node(c)}
	for left := whole.start; p.peek().is("-") || p.peek().is("<") && p.ahead(1).is("-"); {
		l := p.link(c, group)
		l.left, l.right = left, p.node(c)
		left = l.right
		whole.links = append(whole.links, l)
	}
	if name.isName() {
		whole.slot = p.declareNew(name, kindPath)
		c.binds, c.paths = append(c.binds, whole.slot), append(c.paths, whole)
		for _, l := range whole.links {
			l.path = whole
		}
	}
}

// element gives the slot of a node or relationship, which is new unless its name is in scope.
func (p *parser) element(c *match, name token, k kind) int {
	slot, known := p.scope[name.text]
	if !known || name.text == "" {
		slot = p.declare(name.text, k)
		c.binds = append(c.binds, slot)
		return slot
	}
	if was := p.slots[slot].kind; was != k && was != kindNull {
		p.fail(name.pos, "%s is %s, not %s", name.text, was, k)
	}
	p.slots[slot].read = true
	return slot
}

func (p *parser) optionalName() token {
	if p.peek().isName() {
		return p.next()
	}
	return token{}
}

func (p *parser) node(c *match) int {
	pos := p.peek().pos
	if p.nodePatterns++; p.nodePatterns > maxNodes {
		p.fail(pos, "the statement has more than %d node patterns", maxNodes)
	}
	p.expect("(")
	slot := p.element(c, p.optionalName(), kindNode)
	if !slices.Contains(c.nodes, slot) {
		c.nodes = append(c.nodes, slot)
	}
	for p.accept(":") {
		c.addFilter(p.hasLabel(p.read(slot, pos)))
	}
	keys, values := p.properties(kindNode)
	p.constrain(c, slot, keys, values)
	p.expect(")")
	return slot
}

func (p *parser) constrain(c *match, slot int, keys []string, values []*expr) {
	for i, value := range values {
		property := &expr{op: opProperty, pos: value.pos, name: keys[i], args: []*expr{p.read(slot, value.pos)}}
		c.addFilter(apply(opEqual, value.pos, property, value))
	}
}

// alternatives reads A|B|:C. In [x IN l WHERE x:A | x.name], the bar is not its own.
func (p *parser) alternatives(what string) []token {
	names := []token{p.name(what)}
	for p.peek().is("|") {
		t := p.ahead(1)
		_, isVariable := p.scope[t.text]
		if !p.accept("|", ":") {
			if !t.isName() || isVariable && !p.ahead(2).is(")") || p.ahead(2).is("(") {
				break
			}
			p.next()
		}
		names = append(names, p.name(what))
	}
	return names
}

func (p *parser) hasLabel(subject *expr) *expr {
	e := apply(opHasLabel, subject.pos, subject)
	if p.kindOf(subject) == kindEdge {
		e.op, e.names = opHasType, p.types()
		return e
	}
	for _, t := range p.alternatives("a label") {
		e.names = append(e.names, t.text)
		p.names = append(p.names, schemaName{role: roleLabel, name: t.text, pos: t.pos})
	}
	return e
}

// types reads relationship types, and gives nil if any type will do.
func (p *parser) types() []string {
	var types []string
	for _, t := range p.alternatives("a relationship type") {
		if t.text == "OVERRIDES" {
			t.text = "METHOD_OVERRIDES"
		}
		if t.text != edgeLabel && !slices.Contains(edgeTypes, t.text) {
			p.fail(t.pos, "unknown relationship type %s; use %s or one of %s", t.text, edgeLabel, strings.Join(edgeTypes, ", "))
		}
		types = append(types, t.text)
	}
	if slices.Contains(types, edgeLabel) {
		return nil
	}
	return types
}

// properties reads {key: value, ...}, if that comes next.
func (p *parser) properties(owner kind) (keys []string, values []*expr) {
	if !p.accept("{") || p.accept("}") {
		return nil, nil
	}
	for more := true; more; more = p.accept(",") {
		key := p.name("a property name")
		if slices.Contains(keys, key.text) {
			p.fail(key.pos, "the key %s is given twice", key.text)
		}
		if owner == kindMap {
			p.mapKeys = append(p.mapKeys, key.text)
		} else {
			p.names = append(p.names, schemaName{roleProperty, key.text, key.pos, owner})
		}
		p.expect(":")
		keys, values = append(keys, key.text), append(values, p.expression())
	}
	p.expect("}")
	return keys, values
}

func (p *parser) link(c *match, group int) *link {
	l := &link{pos: p.peek().pos, group: group, min: 1, max: 1}
	if p.accept("<") {
		l.direction = inward
	}
	p.expect("-")
	var name token
	if p.accept("[") {
		name = p.optionalName()
		p.linkDetail(l)
		p.expect("]")
	}
	p.expect("-")
	if p.accept(">") {
		l.direction |= outward
	}
	if l.direction == 0 {
		l.direction = eitherWay
	}
	if l.repeated {
		l.slot = p.declareNew(name, kindList)
		c.binds = append(c.binds, l.slot)
	} else {
		l.slot = p.element(c, name, kindEdge)
		p.constrain(c, l.slot, l.keys, l.values)
		l.keys, l.values = nil, nil
	}
	if slices.ContainsFunc(c.links, func(o *link) bool { return o.slot == l.slot && o.group == group }) {
		p.fail(name.pos, "the relationship %s cannot stand twice in one MATCH", name.text)
	}
	c.links = append(c.links, l)
	return l
}

// linkDetail reads the types, and then the length and the properties in either order.
func (p *parser) linkDetail(l *link) {
	if p.accept(":") {
		l.types = p.types()
	}
	p.length(l)
	l.keys, l.values = p.properties(kindEdge)
	if !l.repeated {
		p.length(l)
	}
	if i := slices.Index(l.keys, "type"); i >= 0 && l.types == nil && l.values[i].value.kind == kindString {
		l.types = []string{l.values[i].value.s}
		l.keys, l.values = slices.Delete(l.keys, i, i+1), slices.Delete(l.values, i, i+1)
	}
}

func (p *parser) length(l *link) {
	if !p.accept("*") {
		return
	}
	l.repeated, l.max = true, math.MaxInt
	if p.peek().kind == tokenNumber {
		l.min = p.hops()
		l.max = l.min
	}
	if p.accept("..") {
		if l.max = math.MaxInt; p.peek().kind == tokenNumber {
			l.max = p.hops()
		}
	}
	if l.min > l.max {
		p.fail(l.pos, "no path has at least %d and at most %d relationships", l.min, l.max)
	}
}

func (p *parser) hops() int {
	t := p.next()
	n, err := strconv.Atoi(t.text)
	if err != nil {
		p.fail(t.pos, "%.40s is not a path length", t.text)
	}
	return n
}

// atPattern reports whether the parenthesis n tokens ahead opens a node that a relationship follows.
func (p *parser) atPattern(n int) bool {
	if !p.ahead(n).is("(") {
		return false
	}
	if n++; p.ahead(n).isName() {
		n++
	}
	if !p.ahead(n).is(")") && !p.ahead(n).is(":") && !p.ahead(n).is("{") {
		return false
	}
	for depth := 1; depth > 0 && p.ahead(n).kind != tokenEnd; n++ {
		if p.ahead(n).is("(") {
			depth++
		} else if p.ahead(n).is(")") {
			depth--
		}
	}
	if p.ahead(n).is("<") {
		n++
	}
	return p.ahead(n).is("-") && (p.ahead(n+1).is("[") || p.ahead(n+1).is("-"))
}

// patternPredicate reads a pattern that stands as an expression. A new name in it would be a typing mistake.
func (p *parser) patternPredicate() *expr {
	defer p.nest()()
	e := &expr{op: opExists, pos: p.peek().pos, name: barePattern, match: &match{pos: p.peek().pos, asSet: true}}
	p.pattern(e.match, p.newGroup())
	for _, slot := range e.match.binds {
		if name := p.slots[slot].name; name != "" {
			p.fail(e.pos, "the variable %s is not defined; to bind it here, write EXISTS { MATCH ... }", name)
		}
	}
	return e
}

const barePattern = "pattern"

// subquery reads the rest of EXISTS { ... } or COUNT { ... }.
func (p *parser) subquery(op operator, pos int) *expr {
	defer p.nest()()
	e := &expr{op: op, pos: pos, match: &match{asSet: op == opExists}}
	p.accept("MATCH")
	for more := true; more; more = p.accept("MATCH") {
		p.patterns(e.match)
	}
	p.expect("}")
	return e
}

// patternComprehension reads the rest of [(a)-->(b) WHERE ... | ...].
func (p *parser) patternComprehension(pos int) *expr {
	defer p.nest()()
	e := &expr{op: opCollect, pos: pos, match: &match{}}
	p.patterns(e.match)
	p.expect("|")
	e.args = []*expr{p.expression()}
	p.expect("]")
	return e
}
