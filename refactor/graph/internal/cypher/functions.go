package cypher

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A function gives null if any argument is null.
type function struct {
	required int
	takes    []kinds
	run      func(c invocation) Value
}

type invocation struct {
	*machine
	pos  int
	args [3]Value // null where one is left out
}

// kinds is a set of kinds.
type kinds uint16

const (
	aText    kinds = 1 << kindString
	anInt    kinds = 1 << kindInt
	aList    kinds = 1 << kindList
	aPath    kinds = 1 << kindPath
	anEdge   kinds = 1 << kindEdge
	aNumber        = anInt | 1<<kindFloat
	aScalar        = aNumber | aText | 1<<kindBool
	anEntity       = anEdge | 1<<kindNode
)

func takes(run func(invocation) Value, arguments ...kinds) *function {
	return &function{len(arguments), arguments, run}
}

func (f *function) lastOptional() *function {
	f.required--
	return f
}

func onText(change func(string) string) *function {
	return takes(func(c invocation) Value { return String(change(c.args[0].s)) }, aText)
}

func onFloat(change func(float64) float64) *function {
	return takes(func(c invocation) Value { return Float(change(c.args[0].float())) }, aNumber)
}

var functions = map[string]*function{
	"id":            takes(func(c invocation) Value { return Int(c.args[0].n) }, anEntity),
	"label":         takes(invocation.label, anEntity),
	"labels":        takes(invocation.labels, anEntity),
	"type":          takes(func(c invocation) Value { return c.property(c.pos, c.args[0], "type") }, anEdge),
	"startnode":     takes(func(c invocation) Value { from, _ := c.graph.Ends(int(c.args[0].n)); return nodeValue(from) }, anEdge),
	"endnode":       takes(func(c invocation) Value { _, to := c.graph.Ends(int(c.args[0].n)); return nodeValue(to) }, anEdge),
	"keys":          takes(invocation.keys, anEntity|1<<kindMap),
	"properties":    takes(invocation.properties, anEntity|1<<kindMap|aList, aText).lastOptional(),
	"nodes":         takes(func(c invocation) Value { return everyOther(c.args[0], 0) }, aPath),
	"relationships": takes(func(c invocation) Value { return everyOther(c.args[0], 1) }, aPath),
	"rels":          takes(func(c invocation) Value { return everyOther(c.args[0], 1) }, aPath),
	"length":        takes(invocation.size, aPath|aList|aText),
	"size":          takes(invocation.size, aList|aText),
	"isempty":       takes(func(c invocation) Value { return Bool(c.size().n == 0) }, aList|aText),
	"head":          takes(func(c invocation) Value { return c.index(nil, c.args[0], Int(0)) }, aList),
	"last":          takes(func(c invocation) Value { return c.index(nil, c.args[0], Int(-1)) }, aList),
	"tail":          takes(func(c invocation) Value { return List(c.args[0].c.items[min(1, c.size().n):]...) }, aList),
	"reverse":       takes(invocation.reverse, aList|aText),
	"range":         takes(invocation.numbers, anInt, anInt, anInt).lastOptional(),
	"coalesce":      {required: 1},
	"tolower":       onText(strings.ToLower),
	"lower":         onText(strings.ToLower),
	"toupper":       onText(strings.ToUpper),
	"upper":         onText(strings.ToUpper),
	"trim":          onText(strings.TrimSpace),
	"ltrim":         onText(func(s string) string { return strings.TrimLeftFunc(s, unicode.IsSpace) }),
	"rtrim":         onText(func(s string) string { return strings.TrimRightFunc(s, unicode.IsSpace) }),
	"replace":       takes(invocation.replace, aText, aText, aText),
	"split":         takes(invocation.split, aText, aText),
	"substring":     takes(func(c invocation) Value { return c.substring(c.args[1].n, c.args[2]) }, aText, anInt, anInt).lastOptional(),
	"left":          takes(func(c invocation) Value { return c.substring(0, c.args[1]) }, aText, anInt),
	"right":         takes(func(c invocation) Value { return c.substring(max(c.size().n-c.args[1].n, 0), c.args[1]) }, aText, anInt),
	"tostring":      takes(func(c invocation) Value { return String(c.args[0].String()) }, aScalar),
	"tointeger":     takes(invocation.toInteger, aScalar),
	"tofloat":       takes(invocation.toFloat, aNumber|aText),
	"toboolean":     takes(invocation.toBoolean, aScalar),
	"abs":           takes(invocation.abs, aNumber),
	"sign":          takes(func(c invocation) Value { return Int(int64(order(c.args[0], Int(0)))) }, aNumber),
	"round":         takes(invocation.round, aNumber, anInt).lastOptional(),
	"ceil":          onFloat(math.Ceil),
	"floor":         onFloat(math.Floor),
	"sqrt":          onFloat(math.Sqrt),
}

func (m *machine) call(e *expr) Value {
	defer m.unpin(m.held)
	c := invocation{machine: m, pos: e.pos}
	for i, arg := range e.args {
		v := m.eval(arg)
		switch {
		case e.name == "coalesce":
			if !v.isNull() {
				return v
			}
		case v.isNull():
			return Null
		case e.function.takes[i]&(1<<v.kind) == 0:
			return m.fail(arg.pos, "%s cannot take %s here", e.name, v.kind)
		default:
			c.args[i] = m.pin(arg, v)
			m.tick(v.weight())
		}
	}
	if e.name == "coalesce" {
		return Null
	}
	return m.bounded(e.pos, e.function.run(c))
}

func (c invocation) label() Value { return String(c.labelOf(c.args[0])) }

func (c invocation) labels() Value {
	list := List(c.label())
	list.c.isLabels = true
	return list
}

func (m *machine) labelOf(entity Value) string {
	if entity.kind == kindEdge {
		return edgeLabel
	}
	return m.graph.Label(int(entity.n))
}

// fields lists the properties that a node or edge has, but for the costly content.
func (m *machine) fields(entity Value) (keys []string, values []Value) {
	for _, key := range m.graph.Keys(m.labelOf(entity)) {
		if key == "content" {
			continue
		}
		if v := m.property(0, entity, key); !v.isNull() {
			keys, values = append(keys, key), append(values, v)
		}
	}
	return keys, values
}

func (c invocation) keys() Value { return stringList(c.properties().c.keys) }

// properties gives one entity's properties as a map, or one property of each item of a list.
func (c invocation) properties() Value {
	of, key := c.args[0], c.args[1]
	switch {
	case (of.kind == kindList) == key.isNull():
		return c.fail(c.pos, "properties takes a node, a relationship, or a list and a property name")
	case of.kind == kindMap:
		return of
	case of.kind == kindList:
		g := gatherer{m: c.machine, pos: c.pos}
		for _, item := range of.c.items {
			if !g.add(c.property(c.pos, item, key.s)) {
				break
			}
		}
		return g.done(kindList, nil)
	}
	keys, _ := c.fields(of)
	slices.Sort(keys)
	values := make([]Value, len(keys))
	for i, key := range keys {
		values[i] = c.property(c.pos, of, key)
	}
	return compose(kindMap, keys, values)
}

func everyOther(path Value, first int) Value {
	var items []Value
	for i := first; i < len(path.c.items); i += 2 {
		items = append(items, path.c.items[i])
	}
	return List(items...)
}

func (c invocation) size() Value {
	switch v := c.args[0]; v.kind {
	case kindString:
		return Int(int64(utf8.RuneCountInString(v.s)))
	case kindPath:
		return Int(int64(len(v.c.items) / 2))
	default:
		return Int(int64(len(v.c.items)))
	}
}

func (c invocation) reverse() Value {
	if c.args[0].kind == kindString {
		runes := []rune(c.args[0].s)
		slices.Reverse(runes)
		return String(string(runes))
	}
	items := slices.Clone(c.args[0].c.items)
	slices.Reverse(items)
	return List(items...)
}

func (c invocation) numbers() Value {
	from, to, step := c.args[0].n, c.args[1].n, int64(1)
	if !c.args[2].isNull() {
		step = c.args[2].n
	}
	if step == 0 {
		return c.fail(c.pos, "the step of a range cannot be 0")
	}
	if from != to && from < to != (step > 0) {
		return List()
	}
	steps := uint64(max(from, to)-min(from, to)) / uint64(max(step, -step))
	if !c.fits(c.pos, int(min(steps, maxHeld))+1) {
		return Null
	}
	items := make([]Value, steps+1)
	for i := range items {
		items[i] = Int(from + int64(i)*step)
	}
	return List(items...)
}

func (c invocation) replace() Value {
	text, old, replacement := c.args[0].s, c.args[1].s, c.args[2].s
	if !c.fits(c.pos, strings.Count(text, old)*len(replacement)/bytesPerValue) {
		return Null
	}
	return String(strings.ReplaceAll(text, old, replacement))
}

func (c invocation) split() Value {
	if !c.fits(c.pos, strings.Count(c.args[0].s, c.args[1].s)) {
		return Null
	}
	return stringList(strings.Split(c.args[0].s, c.args[1].s))
}

func (c invocation) substring(start int64, length Value) Value {
	if start < 0 || length.n < 0 {
		return c.fail(c.pos, "a position or length in a string cannot be negative")
	}
	runes := []rune(c.args[0].s)
	runes = runes[min(start, int64(len(runes))):]
	if !length.isNull() {
		runes = runes[:min(length.n, int64(len(runes)))]
	}
	return String(string(runes))
}

func (c invocation) toFloat() Value {
	if c.args[0].kind != kindString {
		return Float(c.args[0].float())
	}
	if f, err := strconv.ParseFloat(strings.TrimSpace(c.args[0].s), 64); err == nil {
		return Float(f)
	}
	return Null
}

func (c invocation) toInteger() Value {
	v := c.args[0]
	if v.kind == kindInt || v.kind == kindBool {
		return Int(v.n)
	}
	if n, err := strconv.ParseInt(strings.TrimSpace(v.s), 10, 64); err == nil {
		return Int(n)
	}
	if f := c.toFloat(); !f.isNull() {
		if n, ok := Float(math.Trunc(f.float())).whole(); ok {
			return Int(n)
		}
	}
	return Null
}

func (c invocation) toBoolean() Value {
	v := c.args[0]
	if v.kind != kindString {
		return Bool(v.float() != 0)
	}
	if text := strings.ToLower(strings.TrimSpace(v.s)); text == "true" || text == "false" {
		return Bool(text == "true")
	}
	return Null
}

func (c invocation) abs() Value {
	v := c.args[0]
	if v.kind == kindFloat {
		return Float(math.Abs(v.float()))
	}
	if v.n == math.MinInt64 {
		return c.fail(c.pos, "integer overflow")
	}
	return Int(max(v.n, -v.n))
}

func (c invocation) round() Value {
	scale := math.Pow(10, c.args[1].float())
	return Float(math.Round(c.args[0].float()*scale) / scale)
}
