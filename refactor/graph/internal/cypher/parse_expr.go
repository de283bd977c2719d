package cypher

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// nest opens a scope in which no aggregate may stand, and gives the function that closes it.
func (p *parser) nest() func() {
	outer, aggregating := p.scope, p.aggregating
	p.scope, p.aggregating = maps.Clone(outer), nil
	return func() { p.scope, p.aggregating = outer, aggregating }
}

func (p *parser) nested(parse func() *expr) *expr {
	if p.depth++; p.depth > maxNesting {
		p.fail(p.peek().pos, "expressions are nested more than %d deep", maxNesting)
	}
	e := parse()
	p.depth--
	return e
}

func (p *parser) expression() *expr { return p.nested(p.or) }

func (p *parser) or() *expr      { return p.chain(opOr, p.xor, "OR") }
func (p *parser) xor() *expr     { return p.chain(opXor, p.and, "XOR") }
func (p *parser) and() *expr     { return p.chain(opAnd, p.not, "AND") }
func (p *parser) sum() *expr     { return p.chain(opArithmetic, p.product, "+", "-") }
func (p *parser) product() *expr { return p.chain(opArithmetic, p.power, "*", "/", "%") }
func (p *parser) power() *expr   { return p.chain(opArithmetic, p.signed, "^") }

// chain reads operands with left-associative operators between them.
func (p *parser) chain(op operator, operand func() *expr, symbols ...string) *expr {
	e := operand()
	for slices.ContainsFunc(symbols, p.peek().is) {
		t := p.next()
		e = &expr{op: op, pos: t.pos, name: strings.ToUpper(t.text), args: []*expr{e, operand()}}
	}
	return e
}

func (p *parser) not() *expr {
	if pos := p.peek().pos; p.accept("NOT") {
		return apply(opNot, pos, p.nested(p.not))
	}
	return p.comparison()
}

var comparisons = []string{"=", "<>", "!=", "<", "<=", ">", ">="}

// comparison reads a < b <= c as a < b AND b <= c.
func (p *parser) comparison() *expr {
	left := p.predicate()
	whole := left
	for first := true; slices.ContainsFunc(comparisons, p.peek().is); first = false {
		t := p.next()
		if !first && !left.hasNoChain() { // it is used twice, so nested chains would double at each level
			p.fail(t.pos, "write this chain of comparisons with AND")
		}
		right := p.predicate()
		e := compared(t, left, right)
		if !first {
			e = apply(opAnd, t.pos, whole, e)
		}
		whole, left = e, right
	}
	return whole
}

// hasNoChain reports whether e is sure to hold no chain of comparisons.
func (e *expr) hasNoChain() bool {
	return e.op != opAnd && e.match == nil && !slices.ContainsFunc(e.args, func(arg *expr) bool { return !arg.hasNoChain() })
}

func compared(t token, left, right *expr) *expr {
	switch t.text {
	case "=":
		return apply(opEqual, t.pos, left, right)
	case "<>", "!=":
		return apply(opNot, t.pos, apply(opEqual, t.pos, left, right))
	}
	return &expr{op: opCompare, pos: t.pos, name: t.text, args: []*expr{left, right}}
}

func (p *parser) predicate() *expr {
	e := p.sum()
	for {
		switch t := p.peek(); {
		case p.accept("IS", "NULL"):
			e = apply(opIsNull, t.pos, e)
		case p.accept("IS", "NOT", "NULL"):
			e = apply(opNot, t.pos, apply(opIsNull, t.pos, e))
		case p.accept("IN"):
			e = apply(opIn, t.pos, e, p.sum())
		case p.accept("=~"):
			e = apply(opRegexp, t.pos, e, p.sum())
		case p.accept("STARTS", "WITH"), p.accept("ENDS", "WITH"), p.accept("CONTAINS"):
			e = &expr{op: opText, pos: t.pos, name: strings.ToUpper(t.text), args: []*expr{e, p.sum()}}
		default:
			return e
		}
	}
}

func (p *parser) signed() *expr {
	t := p.peek()
	if !p.accept("-") && !p.accept("+") {
		return p.postfix()
	}
	if p.peek().kind == tokenNumber {
		return p.number(t.pos, t.text+p.next().text)
	}
	return &expr{op: opArithmetic, pos: t.pos, name: t.text, args: []*expr{literal(t.pos, Int(0)), p.nested(p.signed)}}
}

func (p *parser) number(pos int, text string) *expr {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return literal(pos, Int(n))
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || !strings.ContainsAny(text, ".eE") {
		p.fail(pos, "the number %.40s is out of range", text)
	}
	return literal(pos, Float(f))
}

func (p *parser) postfix() *expr {
	e := p.atom()
	for {
		switch t := p.peek(); {
		case p.accept("."):
			key := p.name("a property name")
			p.names = append(p.names, schemaName{roleProperty, key.text, key.pos, p.kindOf(e)})
			e = &expr{op: opProperty, pos: e.pos, name: key.text, args: []*expr{e}}
		case p.accept("["):
			e = p.subscript(e, t.pos)
			p.expect("]")
		case p.accept(":"):
			test := p.hasLabel(e)
			for p.accept(":") {
				test = apply(opAnd, t.pos, test, p.hasLabel(e))
			}
			if test.op == opAnd && e.op != opVariable {
				p.fail(t.pos, "only a variable can be tested for several labels")
			}
			return test
		case t.is("{") && e.op == opVariable:
			p.fail(t.pos, "map projections are not supported")
		default:
			return e
		}
	}
}

func (p *parser) subscript(e *expr, pos int) *expr {
	from, to := literal(pos, Int(0)), literal(pos, Int(maxHeld))
	if !p.peek().is("..") {
		from = p.expression()
	}
	if !p.accept("..") {
		p.propertyName(from, p.kindOf(e))
		return apply(opIndex, pos, e, from)
	}
	if !p.peek().is("]") {
		to = p.expression()
	}
	return apply(opSlice, pos, e, from, to)
}

// propertyName has a string checked as the name of a property.
func (p *parser) propertyName(e *expr, owner kind) {
	if e.value.kind == kindString {
		p.names = append(p.names, schemaName{roleProperty, e.value.s, e.pos, owner})
	}
}

func (p *parser) atom() *expr {
	switch t := p.peek(); {
	case t.kind == tokenString:
		return literal(t.pos, String(p.next().text))
	case t.kind == tokenNumber:
		return p.number(t.pos, p.next().text)
	case p.accept("TRUE"), p.accept("FALSE"):
		return literal(t.pos, Bool(t.is("TRUE")))
	case p.accept("NULL"):
		return literal(t.pos, Null)
	case p.accept("$"):
		return p.parameter(t.pos)
	case p.atPattern(0):
		return p.patternPredicate()
	case p.accept("("):
		defer p.expect(")")
		return p.expression()
	case p.accept("["):
		return p.list(t.pos)
	case t.is("{"):
		return p.mapLiteral(t.pos)
	case p.accept("CASE"):
		return p.cases(t.pos)
	case p.accept("EXISTS", "{"):
		return p.subquery(opExists, t.pos)
	case p.accept("COUNT", "{"):
		return p.subquery(opCount, t.pos)
	case t.kind == tokenWord && p.ahead(1).is("(") && !slices.ContainsFunc(reserved, t.is):
		p.at += 2
		defer p.expect(")")
		return p.call(t)
	}
	return p.variable()
}

func (p *parser) variable() *expr {
	t := p.peek()
	slot, known := p.scope[t.text]
	switch {
	case t.isName() && known:
		return p.read(slot, p.next().pos)
	case t.isName() && p.ahead(1).is(".") && (p.ahead(3).is("(") || p.ahead(3).is(".") && p.ahead(5).is("(")):
		p.fail(t.pos, "the functions of %s are not supported", t.text)
	case t.isName() && !slices.ContainsFunc(reserved, t.is):
		p.fail(t.pos, "the variable %s is not defined", t.text)
	default:
		p.unexpected("an expression")
	}
	return literal(t.pos, Null)
}

func (p *parser) parameter(pos int) *expr {
	if p.peek().kind != tokenNumber && !p.peek().isName() {
		p.unexpected("a parameter name")
	}
	name := p.next().text
	p.names = append(p.names, schemaName{role: roleParameter, name: name, pos: pos})
	return &expr{op: opParameter, pos: pos, name: name}
}

func (p *parser) arguments(closer string) []*expr {
	var args []*expr
	for more := !p.peek().is(closer); more; more = p.accept(",") {
		args = append(args, p.expression())
	}
	return args
}

func (p *parser) list(pos int) *expr {
	if p.atPattern(0) {
		return p.patternComprehension(pos)
	}
	defer p.expect("]")
	if t := p.peek(); t.isName() && p.ahead(1).is("IN") && !t.is("NULL") && !t.is("TRUE") && !t.is("FALSE") {
		return p.each(pos, "")
	}
	e := apply(opList, pos, p.arguments("]")...)
	var items []Value
	for _, arg := range e.args {
		if arg.op != opLiteral {
			return e
		}
		items = append(items, arg.value)
	}
	e.value = List(items...) // built once, not for each row
	return e
}

// mapLiteral sorts the keys, so that equal maps have one form.
func (p *parser) mapLiteral(pos int) *expr {
	keys, values := p.properties(kindMap)
	e := &expr{op: opMap, pos: pos, names: slices.Sorted(slices.Values(keys))}
	for _, key := range e.names {
		e.args = append(e.args, values[slices.Index(keys, key)])
	}
	return e
}

// each reads "x IN list WHERE condition | result", for a quantifier or, with no name, a comprehension.
func (p *parser) each(pos int, quantifier string) *expr {
	name := p.name("a variable")
	p.expect("IN")
	list := p.expression()
	defer p.nest()()
	slot := p.declare(name.text, p.itemKind(list))
	condition, result := literal(pos, Bool(true)), p.read(slot, pos)
	if quantifier != "" || p.peek().is("WHERE") {
		p.expect("WHERE")
		condition = p.expression()
	}
	if quantifier == "" && p.accept("|") {
		result = p.expression()
	}
	return &expr{op: opEach, pos: pos, name: quantifier, slot: slot, args: []*expr{list, condition, result}}
}

// itemKind gives the kind of a list's items, where that is known before the run.
func (p *parser) itemKind(list *expr) kind {
	switch {
	case list.op == opCall && list.name == "nodes":
		return kindNode
	case list.op == opCall && (list.name == "relationships" || list.name == "rels"),
		p.kindOf(list) == kindList: // only a repeated link declares a list
		return kindEdge
	}
	return kindNull
}

// reduce reads "total = first, x IN list | step".
func (p *parser) reduce(pos int) *expr {
	total := p.name("a variable")
	p.expect("=")
	first := p.expression()
	p.expect(",")
	name := p.name("a variable")
	p.expect("IN")
	list := p.expression()
	p.expect("|")
	defer p.nest()()
	slot := p.declare(name.text, p.itemKind(list))
	p.declare(total.text, kindNull)
	return &expr{op: opReduce, pos: pos, slot: slot, args: []*expr{list, first, p.expression()}}
}

func (p *parser) cases(pos int) *expr {
	e := apply(opCase, pos)
	if !p.peek().is("WHEN") {
		e = apply(opCaseOf, pos, p.expression())
	}
	p.expect("WHEN")
	for more := true; more; more = p.accept("WHEN") {
		condition := p.expression()
		p.expect("THEN")
		e.args = append(e.args, condition, p.expression())
	}
	otherwise := literal(pos, Null)
	if p.accept("ELSE") {
		otherwise = p.expression()
	}
	p.expect("END")
	e.args = append(e.args, otherwise)
	return e
}

// call reads what stands between a function's parentheses.
func (p *parser) call(t token) *expr {
	name := strings.ToLower(t.text)
	switch name {
	case "all", "any", "none", "single":
		return p.each(t.pos, name)
	case "reduce":
		return p.reduce(t.pos)
	case "count", "sum", "avg", "min", "max", "collect":
		return p.aggregate(t.pos, name)
	case "exists":
		e := p.expression()
		if e.op == opExists {
			return e
		}
		return apply(opNot, t.pos, apply(opIsNull, t.pos, e))
	}
	f := functions[name]
	if f == nil {
		p.fail(t.pos, "the function %s is not supported", t.text)
	}
	args := p.arguments(")")
	switch {
	case p.err != nil:
	case len(args) < f.required || len(args) > len(f.takes) && name != "coalesce":
		p.fail(t.pos, "%s cannot take %d arguments", t.text, len(args))
	case name == "size" && args[0].op == opExists && args[0].name == barePattern:
		args[0].op, args[0].match.asSet = opCount, false
		return args[0]
	case name == "properties" && len(args) == 2:
		p.propertyName(args[1], p.itemKind(args[0]))
	}
	return &expr{op: opCall, pos: t.pos, name: name, function: f, args: args}
}

func (p *parser) aggregate(pos int, name string) *expr {
	c := p.aggregating
	if c == nil {
		p.fail(pos, "the aggregate %s cannot stand here; compute it in a column of WITH or RETURN", name)
		return literal(pos, Null)
	}
	defer p.nest()()
	e := &expr{op: opAggregate, pos: pos, name: name, slot: p.declare("", kindNull), distinct: p.accept("DISTINCT")}
	if name == "count" && !e.distinct && p.accept("*") {
		e.args = []*expr{literal(pos, Bool(true))}
	} else {
		e.args = []*expr{p.expression()}
	}
	c.aggregates = append(c.aggregates, e)
	return e
}
