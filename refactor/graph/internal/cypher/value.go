package cypher

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
)

type kind uint8

// After null, the kinds are in the order in which they sort.
const (
	kindNull kind = iota
	kindMap
	kindNode
	kindEdge
	kindList
	kindPath
	kindString
	kindBool
	kindInt
	kindFloat
)

func (k kind) String() string {
	return [...]string{"null", "a map", "a node", "a relationship", "a list", "a path", "a string", "a boolean", "an integer", "a float"}[k]
}

// A Value is an immutable Cypher value. The zero value is null.
type Value struct {
	kind kind
	n    int64 // an integer, a boolean, a float's bits, or the number of a node or edge
	s    string
	c    *compound
}

// A compound is a list, a map, or a path, whose items are nodes and edges by turns.
type compound struct {
	items         []Value
	keys          []string
	weight, depth int
	isLabels      bool // made by labels()
}

// Null is the missing value.
var Null Value

// String makes a string.
func String(s string) Value { return Value{kind: kindString, s: s} }

// Int makes an integer.
func Int(n int64) Value { return Value{kind: kindInt, n: n} }

// Float makes a float.
func Float(f float64) Value { return Value{kind: kindFloat, n: int64(math.Float64bits(f))} }

// Bool makes a boolean.
func Bool(b bool) Value {
	if b {
		return Value{kind: kindBool, n: 1}
	}
	return Value{kind: kindBool}
}

// List makes a list, which keeps the slice.
func List(items ...Value) Value { return compose(kindList, nil, items) }

func nodeValue(n int) Value   { return Value{kind: kindNode, n: int64(n)} }
func edgeValue(e int32) Value { return Value{kind: kindEdge, n: int64(e)} }

func compose(k kind, keys []string, items []Value) Value {
	c := &compound{items: items, keys: keys, weight: 2, depth: 1}
	for _, item := range items {
		c.weight += item.weight()
		if item.c != nil {
			c.depth = max(c.depth, item.c.depth+1)
		}
	}
	return Value{kind: k, c: c}
}

func stringList(texts []string) Value {
	items := make([]Value, len(texts))
	for i, s := range texts {
		items[i] = String(s)
	}
	return List(items...)
}

const bytesPerValue = 40

// weight is the memory that v stands for, in values.
func (v Value) weight() int {
	if v.c != nil {
		return v.c.weight
	}
	return 1 + len(v.s)/bytesPerValue
}

func (v Value) isNull() bool   { return v.kind == kindNull }
func (v Value) isTrue() bool   { return v.kind == kindBool && v.n == 1 }
func (v Value) isFalse() bool  { return v.kind == kindBool && v.n == 0 }
func (v Value) isNumber() bool { return v.kind >= kindInt }
func (v Value) isNaN() bool    { return v.kind == kindFloat && math.IsNaN(v.float()) }

func (v Value) float() float64 {
	if v.kind == kindFloat {
		return math.Float64frombits(uint64(v.n))
	}
	return float64(v.n)
}

// whole gives the integer that equals the number v, if there is one.
func (v Value) whole() (int64, bool) {
	if v.kind != kindFloat {
		return v.n, v.kind == kindInt
	}
	f := v.float()
	return int64(f), f == math.Trunc(f) && f >= -1<<63 && f < 1<<63
}

// String gives the text of a table cell: nothing for null, a string as it is, and JSON for the rest.
func (v Value) String() string {
	switch v.kind {
	case kindNull, kindString:
		return v.s
	case kindFloat:
		return formatFloat(v.float())
	}
	return string(v.appendJSON(nil))
}

func formatFloat(f float64) string {
	if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.FormatFloat(f, 'g', -1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// MarshalJSON writes v. A float that JSON cannot hold is null.
func (v Value) MarshalJSON() ([]byte, error) { return v.appendJSON(nil), nil }

func (v Value) appendJSON(b []byte) []byte {
	switch v.kind {
	case kindString:
		buffer := bytes.NewBuffer(b)
		encoder := json.NewEncoder(buffer)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(v.s) // a string always encodes
		return buffer.Bytes()[:buffer.Len()-1]
	case kindBool:
		return strconv.AppendBool(b, v.n == 1)
	case kindInt:
		return strconv.AppendInt(b, v.n, 10)
	case kindFloat:
		if !v.isNaN() && !math.IsInf(v.float(), 0) {
			return append(b, formatFloat(v.float())...)
		}
	case kindList, kindMap:
		brackets := "[]"
		if v.kind == kindMap {
			brackets = "{}"
		}
		b = append(b, brackets[0])
		for i, item := range v.c.items {
			if i > 0 {
				b = append(b, ',')
			}
			if v.kind == kindMap {
				b = append(String(v.c.keys[i]).appendJSON(b), ':')
			}
			b = item.appendJSON(b)
		}
		return append(b, brackets[1])
	}
	return append(b, "null"...)
}

// UnmarshalJSON reads a scalar or a list. A number with no fraction or exponent is an integer.
func (v *Value) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	read, err := decode(decoder)
	if err == nil {
		*v = read
	}
	return err
}

func decode(decoder *json.Decoder) (Value, error) {
	token, err := decoder.Token()
	switch token := token.(type) {
	case string:
		return String(token), nil
	case bool:
		return Bool(token), nil
	case json.Number:
		if n, err := token.Int64(); err == nil {
			return Int(n), nil
		}
		f, err := token.Float64()
		return Float(f), err
	case json.Delim:
		if token != '[' {
			return Null, errors.New("a parameter is a string, number, boolean, null or list, not an object")
		}
		var items []Value
		for decoder.More() {
			item, err := decode(decoder)
			if err != nil {
				return Null, err
			}
			items = append(items, item)
		}
		_, err = decoder.Token()
		return List(items...), err
	}
	return Null, err
}

// asText lets labels(n) stand for its one label beside a string, since it is a string in the Kuzu dialect.
func (v Value) asText() Value {
	if v.c != nil && v.c.isLabels {
		return v.c.items[0]
	}
	return v
}

// equal is Cypher's =, which is null where a null leaves the answer open.
func equal(a, b Value) Value {
	switch {
	case a.isNull() || b.isNull():
		return Null
	case a.isNumber() && b.isNumber():
		return Bool(!a.isNaN() && order(a, b) == 0)
	case a.kind != b.kind:
		a, b = a.asText(), b.asText()
		return Bool(a.kind == b.kind && a.s == b.s)
	case a.c == nil:
		return Bool(a.n == b.n && a.s == b.s)
	case len(a.c.items) != len(b.c.items) || !slices.Equal(a.c.keys, b.c.keys):
		return Bool(false)
	}
	answer := Bool(true)
	for i, item := range a.c.items {
		if same := equal(item, b.c.items[i]); same.isFalse() {
			return same
		} else if same.isNull() {
			answer = Null
		}
	}
	return answer
}

// compare serves < and >. It is not ok for values that have no order between them.
func compare(a, b Value) (sign int, ok bool) {
	switch {
	case a.isNumber() && b.isNumber():
		return order(a, b), !a.isNaN() && !b.isNaN()
	case a.kind != b.kind:
		return 0, false
	case a.kind == kindList:
		for i := range min(len(a.c.items), len(b.c.items)) {
			if sign, ok := compare(a.c.items[i], b.c.items[i]); sign != 0 || !ok {
				return sign, ok
			}
		}
		return cmp.Compare(len(a.c.items), len(b.c.items)), true
	}
	return order(a, b), a.kind == kindString || a.kind == kindBool
}

// order is the total order of ORDER BY, in which NaN and then null come last.
func order(a, b Value) int {
	switch {
	case a.isNumber() && b.isNumber():
		return orderNumbers(a, b)
	case a.kind != b.kind:
		return cmp.Compare(a.kind-1, b.kind-1) // null wraps around
	case a.c != nil:
		return cmp.Or(slices.Compare(a.c.keys, b.c.keys), slices.CompareFunc(a.c.items, b.c.items, order))
	}
	return cmp.Or(cmp.Compare(a.n, b.n), strings.Compare(a.s, b.s))
}

func orderNumbers(a, b Value) int {
	x, aWhole := a.whole()
	y, bWhole := b.whole()
	if aWhole && bWhole {
		return cmp.Compare(x, y)
	}
	// cmp.Compare puts NaN first, so the negations are compared, and the answer is turned.
	sign := cmp.Compare(-b.float(), -a.float())
	if sign == 0 && aWhole != bWhole { // the largest integers round up to a float that no integer reaches
		return cmp.Compare(Bool(bWhole).n, Bool(aWhole).n)
	}
	return sign
}

// appendKey adds bytes that are the same just for the values that DISTINCT takes as one.
func (v Value) appendKey(b []byte) []byte {
	if n, ok := v.whole(); ok {
		v = Int(n)
	} else if v.isNaN() {
		v = Float(math.NaN())
	}
	b = append(b, byte(v.kind))
	if v.c == nil {
		return append(binary.AppendVarint(b, v.n+int64(len(v.s))), v.s...)
	}
	b = binary.AppendVarint(b, int64(len(v.c.items)))
	for _, key := range v.c.keys {
		b = String(key).appendKey(b)
	}
	for _, item := range v.c.items {
		b = item.appendKey(b)
	}
	return b
}
