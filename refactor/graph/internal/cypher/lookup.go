package cypher

import (
	"context"
	"regexp"
	"strings"
)

// A set is the last list that one IN has searched, with a table of its items once it is searched again.
type set struct {
	list    *compound
	items   map[string]bool
	missing Value // the answer for a value that is not among them
}

func (m *machine) member(e *expr, v, list Value) Value {
	if list.kind != kindList {
		return m.fail(e.pos, "IN needs a list, not %s", list.kind)
	}
	if len(list.c.items) > 16 && v.c == nil && !v.isNull() && !v.isNaN() && (v.kind != kindString || list.c.depth == 1) {
		if s := m.setOf(e, list.c); s != nil {
			if m.key = v.appendKey(m.key[:0]); s.items[string(m.key)] {
				return Bool(true)
			}
			return s.missing
		}
	}
	answer := Bool(false)
	for _, item := range list.c.items {
		if same := equal(v, item); same.isTrue() {
			return same
		} else if same.isNull() {
			answer = Null
		}
	}
	return answer
}

// setOf gives nil for a list that is new, or for which there is no room.
func (m *machine) setOf(e *expr, list *compound) *set {
	s := m.sets[e]
	if s == nil || s.list != list {
		if s != nil {
			m.cached -= s.list.weight
			delete(m.sets, e)
		}
		if m.cached+list.weight <= maxHeld/4 {
			m.cached += list.weight
			m.sets[e] = &set{list: list, missing: Bool(false)}
		}
		return nil
	}
	if s.items == nil {
		s.items = map[string]bool{}
		for _, item := range list.items {
			if s.items[string(item.appendKey(nil))] = true; item.isNull() {
				s.missing = Null
			}
		}
	}
	return s
}

// matches reports whether the whole text fits the pattern. Each operator keeps its last pattern.
func (m *machine) matches(e *expr, text, pattern string) Value {
	re := m.regexps[e]
	if re == nil || re.String() != pattern {
		if len(pattern) > maxPattern {
			return m.fail(e.pos, "the regular expression is longer than %d bytes", maxPattern)
		}
		var err error
		if re, err = regexp.Compile(pattern); err != nil {
			return m.fail(e.pos, "%v", err)
		}
		re.Longest()
		m.regexps[e] = re
		m.tick(checkEvery)
	}
	span := re.FindReaderIndex(tickingReader{m, strings.NewReader(text)})
	return Bool(span != nil && span[0] == 0 && span[1] == len(text))
}

// A tickingReader lets a deadline stop a slow regular expression.
type tickingReader struct {
	m    *machine
	text *strings.Reader
}

func (r tickingReader) ReadRune() (c rune, size int, err error) {
	if !r.m.tick(16) {
		return 0, 0, context.Canceled
	}
	return r.text.ReadRune()
}
