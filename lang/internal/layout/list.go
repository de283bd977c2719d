package layout

import (
	"bytes"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

// A List is items with commas between them: parameters, arguments, imported names.
type List struct {
	Source
	// Inner is all that lies between the brackets or, with none, the items' own extent.
	Inner provider.Span
	Items []provider.Span
}

// An Entry is one item of a list after a change.
type Entry struct {
	// Item is its position before the change, or New.
	Item int
	// Prefix and Suffix go around an item that stays. A new one is its Prefix.
	Prefix, Suffix string
}

// New marks an entry that was not in the list.
const New = -1

// Without returns the splices that remove the items at some positions.
func (l List) Without(positions ...int) []provider.Splice {
	var entries []Entry
	for i := range l.Items {
		if !slices.Contains(positions, i) {
			entries = append(entries, Entry{Item: i})
		}
	}
	return l.Rewrite(entries)
}

// Rewrite returns the splices that make the list hold the entries. It touches as
// little as it can, so comments, line breaks and a trailing comma stay.
func (l List) Rewrite(entries []Entry) (splices []provider.Splice) {
	// The items that stay take, in their new order, the places of those that stay.
	var places []int
	for _, entry := range entries {
		if entry.Item != New {
			places = append(places, entry.Item)
		}
	}
	slices.Sort(places)
	if places == nil {
		return l.refill(entries)
	}
	last, filled := places[len(places)-1], 0
	var appended []string
	for _, entry := range entries {
		switch {
		case entry.Item == New && filled == len(places):
			appended = append(appended, entry.Prefix)
		case entry.Item == New:
			splices = append(splices, l.Insert(l.Items[places[filled]].Start, entry.Prefix+l.separator(places[filled])))
		default:
			splices = append(splices, l.fill(places[filled], entry)...)
			filled++
		}
	}
	for i := range last {
		if !slices.Contains(places, i) {
			splices = append(splices, l.removeInner(i))
		}
	}
	return append(splices, l.rewriteTail(last, appended)...)
}

func (l List) refill(entries []Entry) []provider.Splice {
	text := ""
	for i, entry := range entries {
		if i > 0 {
			text += ", "
		}
		text += entry.Prefix
	}
	if len(l.Items) > 0 {
		return []provider.Splice{provider.Replace(l.At(l.Inner.Start, l.Inner.End), text)}
	}
	return []provider.Splice{l.Insert(l.Inner.Start, text)}
}

func (l List) fill(place int, entry Entry) []provider.Splice {
	if place == entry.Item && entry.Prefix+entry.Suffix == "" {
		return nil
	}
	at, item := l.Items[place], l.Items[entry.Item]
	if place == entry.Item {
		return []provider.Splice{l.Insert(at.Start, entry.Prefix), l.Insert(at.End, entry.Suffix)}
	}
	parts := []provider.Part{{Text: entry.Prefix}, {Copy: l.At(item.Start, item.End)}, {Text: entry.Suffix}}
	splices := []provider.Splice{{Location: l.At(at.Start, at.End), Parts: parts}}
	// A comment at the end of an item's own line is about that item.
	if l.hasOwnLine(place) && l.hasOwnLine(entry.Item) {
		here, there := l.afterComma(place), l.afterComma(entry.Item)
		remark := provider.Part{Copy: l.At(there, l.LineEnd(there))}
		splices = append(splices, provider.Splice{Location: l.At(here, l.LineEnd(here)), Parts: []provider.Part{remark}})
	}
	return splices
}

func (l List) separator(i int) string {
	if l.hasOwnLine(i) {
		return ",\n" + l.Indent(l.Items[i].Start)
	}
	return ", "
}

// comma returns the offset of the comma after an item, or -1.
func (l List) comma(i int) int {
	end := l.Inner.End
	if i+1 < len(l.Items) {
		end = l.Items[i+1].Start
	}
	for at := l.Items[i].End; at < end; at++ {
		switch rest := l.Bytes()[at:end]; {
		case rest[0] == ',':
			return at
		case rest[0] == '#' || bytes.HasPrefix(rest, []byte("//")):
			at = l.LineEnd(at)
		case bytes.HasPrefix(rest, []byte("/*")):
			at += 2 + bytes.Index(rest[2:], []byte("*/")) + 1
		}
	}
	return -1
}

func (l List) afterComma(i int) int { return max(l.comma(i)+1, l.Items[i].End) }

func (l List) hasOwnLine(i int) bool {
	return l.StartsLine(l.Items[i].Start) && l.EndsLine(l.afterComma(i)) && l.NextLine(l.afterComma(i)) <= l.Inner.End
}

func (l List) isBlank(start, end int) bool {
	return len(bytes.Trim(l.Bytes()[start:end], ", \t\r\n\\")) == 0
}

// removeInner removes an item that has one after it.
func (l List) removeInner(i int) provider.Splice {
	item, next := l.Items[i], l.Items[i+1]
	switch end := l.afterComma(i); {
	case l.hasOwnLine(i):
		return l.Delete(provider.Span{Start: item.Start, End: end})
	case l.isBlank(item.End, next.Start) && (i == 0 || !l.EndsLine(end)):
		return provider.Splice{Location: l.At(item.Start, next.Start)}
	default:
		return l.Delete(provider.Span{Start: item.Start, End: end})
	}
}

// rewriteTail removes the items after last, and adds others there. The list ends
// with a comma only if it did.
func (l List) rewriteTail(last int, appended []string) (splices []provider.Splice) {
	final := len(l.Items) - 1
	end, trailing := l.Items[last].End, l.comma(final) >= 0
	if !l.hasOwnLine(last) || !l.hasOwnLine(final) {
		text := ""
		for _, item := range appended {
			text += ", " + item
		}
		if last == final || l.isBlank(end, l.Items[last+1].Start) {
			return []provider.Splice{provider.Replace(l.At(end, l.Items[final].End), text)}
		}
		splices = append(splices, l.Insert(end, text))
	} else {
		for i, item := range appended {
			if trailing || i < len(appended)-1 {
				item += ","
			}
			splices = append(splices, l.Insert(l.NextLine(l.afterComma(last)), l.Indent(l.Items[last].Start)+item+"\n"))
		}
		if appended != nil && l.comma(last) < 0 {
			splices = append(splices, l.Insert(end, ","))
		}
	}
	if comma := l.comma(last); last < final && !trailing && (appended == nil || !l.hasOwnLine(final)) {
		splices = append(splices, provider.Splice{Location: l.At(comma, comma+1)})
	}
	for i := last + 1; i <= final; i++ {
		item := provider.Span{Start: l.Items[i].Start, End: l.afterComma(i)}
		if !l.StartsLine(item.Start) {
			item.Start = l.skipSpacesBack(item.Start)
		}
		splices = append(splices, l.Delete(item))
	}
	return splices
}
