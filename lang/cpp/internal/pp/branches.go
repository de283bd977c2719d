package pp

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// maxViews bounds how often a file is read. Code that no view shows stays uncertain.
const maxViews = 8

// A Branch is the text under an #if, an #elif or an #else.
type Branch struct {
	provider.Span
	Opener *Directive
	Parent *Branch

	of           *conditional
	index        int
	inner        []*conditional
	guard, fails bool
}

type conditional struct{ branches []*Branch }

func (s *scanner) conditional(d *Directive) {
	c := &conditional{}
	switch {
	case strings.HasPrefix(d.Name, "if"):
		s.branch.inner = append(s.branch.inner, c)
	case s.branch == s.Top:
		s.Faults = append(s.Faults, d.Span)
		return
	default:
		// A branch with nothing but its macro guards nothing: it gives a switch a default.
		if b := s.branch; b.guard && s.Directives[len(s.Directives)-3] == b.Opener && s.previous.Start < b.Start {
			b.guard = false
		}
		s.branch.End, c, s.branch = d.Start, s.branch.of, s.branch.Parent
	}
	if d.Branch = s.branch; d.Name != "endif" {
		s.branch = &Branch{Span: provider.Span{Start: d.End, End: len(s.source)}, Opener: d, Parent: s.branch, of: c, index: len(c.branches)}
		c.branches = append(c.branches, s.branch)
		for _, token := range slices.Concat(d.Operands, c.branches[0].Opener.Operands) {
			if token.Kind == Word && s.branch.Excludes(token.Text) {
				s.without[token.Text] = append(s.without[token.Text], s.branch)
			}
		}
	}
}

// Excludes reports whether the branch is taken only where a macro is not defined.
func (b *Branch) Excludes(name string) bool {
	if b.Opener == nil {
		return false
	}
	own, first := b.condition(), b.of.branches[0].condition()
	return strings.Contains("&"+own+"&", "&!defined"+name+"&") && !strings.Contains(own, "|") || b.index > 0 && first == "defined"+name
}

// condition returns the test without brackets and spaces.
func (b *Branch) condition() string {
	condition := map[string]string{"ifdef": "defined", "ifndef": "!defined"}[b.Opener.Name]
	for _, token := range b.Opener.Operands {
		condition += strings.Trim(token.Text, "()")
	}
	return condition
}

// RulesOut reports whether an offset of the file is in an alternative to the branch.
func (b *Branch) RulesOut(offset int) bool {
	for ; b.Parent != nil; b = b.Parent {
		all := b.of.branches
		if all[0].Start <= offset && offset < all[len(all)-1].End {
			return offset < b.Start || offset >= b.End
		}
	}
	return false
}

// IsGuard reports whether the branch is an include guard.
func (b *Branch) IsGuard() bool { return b.guard }

// IsConditional reports whether some configuration leaves the branch out.
func (b *Branch) IsConditional() bool { return b.Parent != nil && !b.guard }

// IsDead reports whether the branch is under #if 0.
func (b *Branch) IsDead() bool {
	return b.Parent != nil && (len(b.Opener.Operands) == 1 && b.Opener.Operands[0].Text == "0" || b.Parent.IsDead())
}

// BranchAt returns the innermost branch around an offset.
func (f *File) BranchAt(offset int) *Branch { return f.Top.at(offset) }

func (b *Branch) at(offset int) *Branch {
	for _, c := range b.inner {
		for _, inner := range c.branches {
			if inner.Start <= offset && offset < inner.End {
				return inner.at(offset)
			}
		}
	}
	return b
}

// Always reports whether every configuration that takes b takes one of the branches too.
func (b *Branch) Always(branches []*Branch) bool {
	return b.fails || slices.Contains(branches, b) || slices.ContainsFunc(b.inner, func(c *conditional) bool {
		last := c.branches[len(c.branches)-1]
		return (last.guard || last.Opener.Name == "else") && !slices.ContainsFunc(c.branches, func(inner *Branch) bool { return !inner.Always(branches) })
	})
}

// A View is the parts of a file that one reading leaves out, in order. Branches of
// whole statements are read one after another; the others take turns:
//
//	#if WIDE
//	long size(void) {
//	#else
//	int size(void) {
//	#endif
type View []provider.Span

func (f *File) views() (views []View) {
	shown := map[*Branch]bool{}
	for len(views) == 0 || len(views) < maxViews && f.hasUnshown(f.Top, shown) {
		views = append(views, f.choose(f.Top, shown, len(views) == 0))
	}
	return views
}

func (f *File) hasUnshown(b *Branch, shown map[*Branch]bool) bool {
	if !shown[b] {
		return len(f.CodeIn(b.Span)) > 0
	}
	return slices.ContainsFunc(b.inner, func(c *conditional) bool {
		return slices.ContainsFunc(c.branches, func(inner *Branch) bool { return f.hasUnshown(inner, shown) })
	})
}

func (f *File) choose(b *Branch, shown map[*Branch]bool, isFirst bool) (hidden View) {
	shown[b] = true
	for _, c := range b.inner {
		taken := slices.DeleteFunc(slices.Clone(c.branches), func(b *Branch) bool { return len(f.CodeIn(b.Span)) == 0 })
		wanted := slices.IndexFunc(taken, func(b *Branch) bool { return f.hasUnshown(b, shown) })
		if !isFirst && wanted >= 0 && (taken[wanted].IsDead() || !f.standInRow(taken)) {
			taken = taken[wanted : wanted+1]
		} else if taken = slices.DeleteFunc(taken, func(inner *Branch) bool { return inner.IsDead() && !b.IsDead() }); !f.standInRow(taken) {
			taken = taken[:1]
		}
		for _, inner := range c.branches {
			if slices.Contains(taken, inner) {
				hidden = append(hidden, f.choose(inner, shown, isFirst)...)
			} else {
				hidden = append(hidden, inner.Span)
			}
		}
	}
	return hidden
}

func (f *File) standInRow(branches []*Branch) bool {
	if len(branches) < 2 {
		return true
	}
	if before := f.CodeIn(provider.Span{End: branches[0].Start}); len(before) > 0 && !IsAmong(before[len(before)-1].Text, ";{}:,") {
		return false
	}
	return !slices.ContainsFunc(branches, func(b *Branch) bool {
		tokens, depth := f.CodeIn(b.Span), 0
		for _, token := range tokens {
			if depth += nesting(token.Text); depth < 0 {
				return true
			}
		}
		return depth != 0 || tokens[0].Text == "else" || !IsAmong(tokens[len(tokens)-1].Text, ";}")
	})
}

func nesting(text string) int {
	switch text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}
