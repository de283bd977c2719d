package rust

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/rust/internal/macro"
	"github.com/tenon-refactor/tenon/provider"
)

func commentAround(n node) node {
	for range 3 {
		if isComment(n) {
			return n
		}
		n = n.Parent()
	}
	return node{}
}

// commentUse is a mention, unless the word is in a doc test and may mean what the
// caller asks about. Comments are never edited, so such a use is listed.
func (r resolver) commentUse(site binder.Site, comment node) binder.Use {
	isPublic := func(about *decl) bool {
		return slices.ContainsFunc(r.beneath(about), func(d *decl) bool { return !isLexical(d) && r.isVisible(d, node{}) })
	}
	if !comment.Field("doc").Exists() || !slices.ContainsFunc(site.About, isPublic) || !r.hasDocTests(comment) {
		return site.Mention()
	}
	var images []place
	for _, test := range r.docTestsAround(comment) {
		for _, copied := range test.copiesOf(place{comment, site.Span.Start}, true) {
			images = append(images, r.images(copied)...)
		}
	}
	for _, use := range r.uses(site, images) {
		if use.Binding == provider.Uncertain {
			return site.Doubts(use.Role, provider.EmbeddedSource, "a doc test may use it here, and comments are not edited")
		}
		if slices.ContainsFunc(use.Decls, func(d *decl) bool { return d.In(site.About) }) {
			return site.Doubts(provider.Read, provider.EmbeddedSource, "a doc test uses it here, and comments are not edited: change it by hand")
		}
	}
	return site.Mention()
}

// hasDocTests reports whether cargo test compiles the examples around a node.
func (r resolver) hasDocTests(n node) bool {
	pkg := r.packageOf(n)
	return pkg.RunsDocTests() && slices.ContainsFunc(r.cratesOf(n), func(root node) bool { return root.Path() == pkg.Library() })
}

var docTestNotes syntax.Note[[]*expansion]

// docTestsAround returns the examples in the run of doc comments that one belongs to.
func (r resolver) docTestsAround(comment node) []*expansion {
	inRun := func(n node) bool { return isComment(n) || n.Is("attribute_item", "inner_attribute_item") }
	for inRun(comment.PreviousPart()) {
		comment = comment.PreviousPart()
	}
	return docTestNotes.Of(comment, func() (tests []*expansion) {
		var lines []docLine
		for n := comment; inRun(n); n = n.NextPart() {
			if doc := n.Field("doc"); doc.Exists() {
				lines = append(lines, splitLines(doc.Text(), doc.Start(), n.Is("block_comment"))...)
			} else if strings.Contains(n.Text(), "```") { // #[cfg_attr(..., doc = "```")]
				lines = append(lines, docLine{text: "```"})
			}
		}
		for _, code := range codeBlocks(lines) {
			tests = append(tests, present(r.newExpansion(node{}, comment.Root(), code, blockFrame))...)
		}
		return tests
	})
}

// A docLine is a line of Markdown and its offset in its file.
type docLine struct {
	text string
	at   int
}

func splitLines(text string, at int, starred bool) (lines []docLine) {
	for line := range strings.Lines(text) {
		content := line
		if rest, ok := strings.CutPrefix(strings.TrimLeft(line, " \t"), "* "); ok && starred {
			content = rest
		}
		lines = append(lines, docLine{strings.TrimRight(content, "\r\n"), at + len(line) - len(content)})
		at += len(line)
	}
	return lines
}

// codeBlocks returns the fenced and the indented blocks that rustdoc compiles.
func codeBlocks(lines []docLine) (blocks []macro.Output) {
	const indent = "    "
	for i := 0; i < len(lines); i++ {
		text, start := strings.TrimSpace(lines[i].text), i
		switch {
		case strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~"):
			info := strings.TrimLeft(text, text[:1])
			fence := text[:len(text)-len(info)]
			for i++; i < len(lines) && !strings.HasPrefix(strings.TrimSpace(lines[i].text), fence); {
				i++
			}
			if isCompiled(info) {
				blocks = append(blocks, joinCode(lines[start+1:i]))
			}
		case strings.HasPrefix(lines[i].text, " "+indent) && (i == 0 || strings.TrimSpace(lines[i-1].text) == ""):
			for i+1 < len(lines) && (strings.HasPrefix(lines[i+1].text, indent) || strings.TrimSpace(lines[i+1].text) == "") {
				i++
			}
			if code := joinCode(lines[start : i+1]); strings.Contains(code.Text, ";") {
				blocks = append(blocks, code)
			}
		}
	}
	return blocks
}

func isCompiled(info string) bool {
	tags := strings.FieldsFunc(info, func(c rune) bool { return strings.ContainsRune(", \t{}.", c) })
	isRust := func(tag string) bool {
		return slices.Contains([]string{"rust", "no_run", "should_panic", "test_harness", "standalone_crate"}, tag) ||
			strings.HasPrefix(tag, "edition") || strings.HasPrefix(tag, "ignore-")
	}
	return !slices.Contains(tags, "ignore") && !slices.Contains(tags, "compile_fail") && (len(tags) == 0 || slices.ContainsFunc(tags, isRust))
}

// joinCode drops the # that hides a line from readers.
func joinCode(lines []docLine) (code macro.Output) {
	var text strings.Builder
	for _, line := range lines {
		content := strings.TrimLeft(line.text, " \t")
		if content == "#" || strings.HasPrefix(content, "# ") || strings.HasPrefix(content, "##") {
			content = content[1:]
		}
		code.Pieces = append(code.Pieces, macro.Piece{At: text.Len(), From: line.at + len(line.text) - len(content), Length: len(content), InDefinition: true})
		text.WriteString(content + "\n")
	}
	code.Text = text.String()
	return code
}

// includedDocHazards lists a name in the examples of Markdown files that a
// library takes in with #[doc = include_str!("...")].
func (r resolver) includedDocHazards(d *decl) (hazards []provider.Hazard) {
	paths, _ := r.Search(r.Context(), d.Name, func(name string) bool { return strings.HasSuffix(name, ".md") })
	for _, name := range paths {
		file := r.read(name)
		if file == nil || !slices.ContainsFunc(r.filesQuoting("include_str", name), r.hasDocTests) {
			continue
		}
		for _, code := range codeBlocks(splitLines(textOf(file), 0, false)) {
			for _, piece := range code.Pieces {
				for end := range wordEnds(code.Text[piece.At:piece.At+piece.Length], d.Name) {
					at := region{Path: name, Span: provider.Span{Start: piece.From + end - len(d.Name), End: piece.From + end}}
					hazards = append(hazards, provider.Hazard{Location: at, Doubt: provider.EmbeddedSource, Reason: "this example is compiled as a doc test"})
				}
			}
		}
	}
	return hazards
}
