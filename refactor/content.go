package refactor

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// A content is source text from a user, before it is fitted to its place.
type content struct {
	text   string
	lines  []contentLine
	trivia []provider.Trivia
}

type contentLine struct {
	indent, rest string
	// verbatim lines start inside a string, so their white space is data.
	verbatim bool
}

// readContent splits text in the language of a path into lines, without the blank ones around it.
func (v *view) readContent(ctx context.Context, path, text string) (content, error) {
	text = strings.TrimRight(strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), " \t\n")
	text = text[strings.LastIndexByte(text[:len(text)-len(strings.TrimLeft(text, " \t\n"))], '\n')+1:]
	file := provider.NewFile(path, []byte(text))
	alone, err := v.overlay(provider.Change{Writes: []*provider.File{file}})
	if err != nil {
		return content{}, err
	}
	c, offset := content{text: text}, 0
	if c.trivia, err = alone.trivia(ctx, file); err != nil {
		return content{}, err
	}
	for line := range strings.SplitSeq(text, "\n") {
		rest := strings.TrimLeft(line, " \t")
		inString := slices.ContainsFunc(c.trivia, func(t provider.Trivia) bool { return !t.IsComment && t.Start < offset && offset <= t.End })
		c.lines = append(c.lines, contentLine{line[:len(line)-len(rest)], rest, inString})
		offset += len(line) + 1
	}
	return c, nil
}

// replacesFrom returns where the content starts to replace a declaration: at what
// it brings its own version of.
func (c content) replacesFrom(extent *provider.Extent) int {
	first := len(c.lines[0].indent)
	switch {
	case len(c.trivia) > 0 && c.trivia[0].IsComment && c.trivia[0].Start == first:
		return extent.Comments
	case extent.AttributeMark != "" && strings.HasPrefix(c.lines[0].rest, extent.AttributeMark):
		return extent.Attributes
	}
	return extent.Start
}

func (c content) endsInComment() bool {
	last := len(c.trivia) - 1
	return last >= 0 && c.trivia[last].IsComment && c.trivia[last].End >= len(c.text)
}

// margin returns the indentation that the content was written for. Its first line
// may have none even so, having been cut from the middle of a line:
//
//	def lines(self):
//	        return []
func (c content) margin(indent string) string {
	if c.lines[0].indent != "" {
		return c.lines[0].indent
	}
	previous := c.lines[0]
	for i, line := range c.lines[1:] {
		if line.verbatim || line.rest == "" {
			continue
		}
		opensBlock := i == 0 && strings.ContainsAny(previous.rest[len(previous.rest)-1:], ":{([") && !strings.ContainsAny(line.rest[:1], "})]")
		if !strings.HasPrefix(line.indent, indent) || opensBlock && line.indent == indent {
			return ""
		}
	}
	return indent
}

// indented returns the content at an indentation, with its levels in a file's own unit.
func (c content) indented(indent, file string) string {
	margin, own, unit := c.margin(indent), "", indentUnit(file)
	if strings.HasPrefix(indent, "\t") { // whatever the rest of the file does
		unit = "\t"
	}
	for _, line := range c.lines {
		if inner := strings.TrimPrefix(line.indent, margin); own == "" && !line.verbatim && line.rest != "" && line.rest[0] != '*' {
			own = inner
		}
	}
	lines := make([]string, len(c.lines))
	for i, line := range c.lines {
		inner := strings.TrimPrefix(line.indent, margin)
		if own != "" && unit != "" && own[0] != unit[0] {
			inner = strings.ReplaceAll(inner, own, unit)
		}
		if line.verbatim {
			lines[i] = line.indent + line.rest
		} else if line.rest != "" {
			lines[i] = indent + inner + line.rest
		}
	}
	return strings.Join(lines, "\n")
}

func indentAt(text string, offset int) string {
	line := strings.TrimPrefix(text[strings.LastIndexByte(text[:offset], '\n')+1:], "\uFEFF")
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// indentUnit returns the indentation of a text's first nested block, if it has one.
func indentUnit(text string) string {
	opened := false
	for line := range strings.Lines(text) {
		code := strings.TrimSpace(line)
		if indent := indentAt(line, 0); opened && indent != "" && code != "" {
			return indent
		}
		opened = code != "" && strings.ContainsAny(code[len(code)-1:], ":{(")
	}
	return ""
}
