// Package casefile reads refactoring cases, whose format docs/providers.md describes.
package casefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"golang.org/x/tools/txtar"
)

// A Case is a project, a request, and what must come of it.
type Case struct {
	Tool      string
	Arguments Arguments
	// Expect is "complete", "partial" or "refused".
	Expect string
	// Status, if set, is the one that a refusal must have.
	Status string
	// Safe is what delete_readiness must answer: "true", "false" or "UNPROVEN".
	Safe string
	// Exact says that the files under after/ are the only right result.
	Exact bool
	// Check is a shell command that builds and runs the result.
	Check string
	// Has and Lacks map paths of the result to regular expressions.
	Has, Lacks map[string][]string
	Absent     []string

	// Before is the project, and After the files of one right result that differ from it.
	Before, After map[string]string `json:"-"`
	Marks         []Mark            `json:"-"`
}

// Arguments are those of the tool.
type Arguments struct {
	Symbol  string
	NewName string `json:"new_name"`
	Renames []Arguments

	Operation                      json.RawMessage
	Content, File, From, To, Scope string
	Symbols                        []string
	ToFile                         string `json:"to_file"`

	Pattern, Replacement, Flags string
	Literal                     *bool
	PathPrefix                  string `json:"path_prefix"`
	IncludeTrivia               bool   `json:"include_trivia"`
}

// A Mark is a span of Before that the request is about, or must change.
type Mark struct {
	Path       string
	Start, End int
	// Selects is true for the symbol of the request.
	Selects bool
	// Doubtful marks may be listed as uncertain instead of being edited.
	Doubtful bool
	// Becomes is the text that it must have afterwards, unless that is just the new name.
	Becomes string
}

var (
	markPattern = regexp.MustCompile(`«(\^?)([^»→]*)(?:→([^»]*))?»|‹([^›]*)›`)
	invisibles  = strings.NewReplacer("␍", "\r", "␢", "\uFEFF", "␄\n", "")
)

// Parse reads a case.
func Parse(data []byte) (*Case, error) {
	c := &Case{Before: map[string]string{}, After: map[string]string{}}
	for _, file := range txtar.Parse(data).Files {
		text := invisibles.Replace(string(file.Data))
		name, isResult := strings.CutPrefix(file.Name, "after/")
		switch {
		case !fs.ValidPath(name):
			return nil, fmt.Errorf("%q is not a relative path", name)
		case file.Name == "case.json":
			if err := json.Unmarshal(file.Data, c); err != nil {
				return nil, fmt.Errorf("case.json: %w", err)
			}
		case isResult:
			c.After[name] = text
		default:
			c.Before[name] = c.unmark(name, text)
		}
	}
	if c.Expect != "complete" && c.Expect != "partial" && c.Expect != "refused" {
		return nil, errors.New(`case.json must expect "complete", "partial" or "refused"`)
	}
	return c, nil
}

func (c *Case) unmark(path, marked string) string {
	var text strings.Builder
	at := 0
	for _, place := range markPattern.FindAllStringIndex(marked, -1) {
		text.WriteString(marked[at:place[0]])
		parts := markPattern.FindStringSubmatch(marked[place[0]:place[1]])
		start := text.Len()
		text.WriteString(parts[2] + parts[4])
		c.Marks = append(c.Marks, Mark{path, start, text.Len(), parts[1] != "", parts[4] != "", parts[3]})
		at = place[1]
	}
	return text.String() + marked[at:]
}

// Position returns a mark's line and byte column, from 1.
func (c *Case) Position(m Mark) (line, column int) {
	above := c.Before[m.Path][:m.Start]
	return strings.Count(above, "\n") + 1, len(above) - strings.LastIndex(above, "\n")
}

// Text returns what a mark covers.
func (c *Case) Text(m Mark) string { return c.Before[m.Path][m.Start:m.End] }
