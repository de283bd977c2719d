package refactor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tenon-refactor/tenon/provider"
)

// The limits of a search.
const (
	maxPatternLength = 10_000
	maxMatches       = 200_000
)

// A SearchRequest describes text to replace, line by line, in every text file of
// the repository.
type SearchRequest struct {
	Pattern, Replacement string
	// Regexp reads the pattern as a regular expression in Go's syntax, and expands
	// $1 and ${name} in the replacement. Otherwise both are plain text.
	Regexp     bool
	IgnoreCase bool
	// PathPrefix keeps the files whose paths start with it.
	PathPrefix string
	// IncludeTrivia matches in comments and strings too. Without it a match must
	// start and end in code, and interpolations are code.
	IncludeTrivia bool
}

// Matches are what a search found.
type Matches struct {
	Matches []Match
	// Scanned counts the files that were read, and Unread lists those that could not be.
	Scanned int
	Unread  []Uncertainty
}

// A Match is one occurrence of a pattern.
type Match struct {
	Place
	Before, After string
	// Source is its file, and Offset its place there.
	Source *provider.File
	Offset int
}

// A ReplaceRequest asks for some of a search's matches to be replaced.
type ReplaceRequest struct {
	SearchRequest
	// Select is given the matches as they are now, and returns those to replace. Its
	// error ends the call. Nil selects all.
	Select func([]Match) ([]Match, error)
}

// A ReplacePlan is the plan of [Workspace.Replace], and all that its search found.
type ReplacePlan struct {
	*Plan
	Found *Matches
}

// Search finds the matches that [Workspace.Replace] would choose from.
func (w *Workspace) Search(ctx context.Context, request SearchRequest) (*Matches, error) {
	return reading(ctx, w, func(v *view) (*Matches, error) { return v.search(ctx, request) })
}

// Replace plans a replacement of text. It refuses one that breaks a file's syntax,
// and lists the names that it would leave meaning something else.
func (w *Workspace) Replace(ctx context.Context, request ReplaceRequest) (*ReplacePlan, error) {
	return reading(ctx, w, func(v *view) (*ReplacePlan, error) {
		found, err := v.search(ctx, request.SearchRequest)
		if err != nil {
			return nil, err
		}
		chosen := found.Matches
		if request.Select != nil {
			if chosen, err = request.Select(slices.Clone(chosen)); err != nil {
				return nil, err
			}
		}
		patch := new(provider.Patch)
		for _, m := range chosen {
			at := provider.Location{Path: m.Path, Span: provider.Span{Start: m.Offset, End: m.Offset + len(m.Before)}}
			patch.Splices = append(patch.Splices, provider.Replace(at, m.After))
		}
		for _, u := range found.Unread {
			patch.Hazards = append(patch.Hazards, provider.Hazard{Location: provider.Location{Path: u.Path}, Doubt: u.Kind, Reason: u.Reason})
		}
		op := newOperation(v, "bulk_replace", LexicalExact)
		op.authored, op.textual = true, true
		if err := op.patch(patch); err != nil {
			return nil, err
		}
		plan, err := op.conclude(ctx, w, fmt.Sprintf("%.40q", request.Pattern))
		if err != nil {
			return nil, err
		}
		return &ReplacePlan{plan, found}, nil
	})
}

// A matcher is one search under way.
type matcher struct {
	SearchRequest
	pattern               *regexp.Regexp
	scanned, found, empty atomic.Int64
}

func newMatcher(request SearchRequest) (*matcher, error) {
	if request.Pattern == "" || len(request.Pattern) > maxPatternLength {
		return nil, refuse(StatusInvalidPattern, "a pattern has 1 to %d bytes", maxPatternLength)
	}
	expression := request.Pattern
	if !request.Regexp {
		expression = regexp.QuoteMeta(expression)
	}
	if request.IgnoreCase {
		expression = "(?i)" + expression
	}
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return nil, refuse(StatusInvalidPattern, "%v", err)
	}
	m := &matcher{SearchRequest: request, pattern: pattern}
	return m, m.checkGroups()
}

// checkGroups refuses a replacement that names a group which the pattern lacks,
// since that would silently stand for nothing: $1_id is the group "1_id".
func (m *matcher) checkGroups() error {
	for _, group := range regexp.MustCompile(`\$\$|\$(\w+)|\$\{(\w+)\}`).FindAllStringSubmatch(m.Replacement, -1) {
		name := group[1] + group[2]
		known := m.pattern.SubexpIndex(name) >= 0
		for i := range m.pattern.NumSubexp() + 1 {
			known = known || name == fmt.Sprint(i)
		}
		if m.Regexp && name != "" && !known {
			return refuse(StatusInvalidPattern, "the pattern has no group %q; write ${1} before a letter, and $$ for a dollar", name)
		}
	}
	return nil
}

func (v *view) search(ctx context.Context, request SearchRequest) (*Matches, error) {
	m, err := newMatcher(request)
	if err != nil {
		return nil, err
	}
	prefix := strings.TrimPrefix(request.PathPrefix, "./")
	parts, err := gatherFiles(ctx, "searching", v.Files(func(path string) bool { return strings.HasPrefix(path, prefix) }), func(path string) ([]Matches, error) {
		matches, err := m.inFile(ctx, v, path)
		if m.found.Add(int64(len(matches))) > maxMatches {
			return nil, refuse(StatusBlocked, "there are more than %d matches; narrow the pattern or the path", maxMatches)
		} else if err != nil {
			return []Matches{{Unread: []Uncertainty{{Place{Path: path}, provider.Unreadable, err.Error()}}}}, nil
		}
		return []Matches{{Matches: matches}}, nil
	})
	if err != nil {
		return nil, err
	}
	all := &Matches{Scanned: int(m.scanned.Load())}
	for _, part := range parts {
		all.Matches, all.Unread = append(all.Matches, part.Matches...), append(all.Unread, part.Unread...)
	}
	if all.Matches == nil && m.empty.Load() > 0 {
		return nil, refuse(StatusZeroWidth, "the pattern matches only empty text")
	}
	return all, nil
}

func (m *matcher) inFile(ctx context.Context, v *view, path string) (matches []Match, err error) {
	file, err := v.Read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), err != nil && v.languageOf(path) == noLanguage:
		return nil, nil // what is no source and cannot be read as text is most likely data
	case err != nil:
		return nil, err
	case file.Path() != path || v.languageOf(path) == noLanguage && bytes.IndexByte(file.Bytes(), 0) >= 0:
		return nil, nil
	}
	m.scanned.Add(1)
	content := bytes.TrimPrefix(file.Bytes(), []byte("\uFEFF"))
	if literal, _ := m.pattern.LiteralPrefix(); !bytes.Contains(content, []byte(literal)) {
		return nil, nil
	}
	offset := len(file.Bytes()) - len(content)
	for line := range bytes.Lines(content) {
		matches = append(matches, m.inLine(file, offset, bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")))...)
		offset += len(line)
	}
	if matches == nil || m.IncludeTrivia {
		return matches, nil
	}
	trivia, err := v.trivia(ctx, file)
	return slices.DeleteFunc(matches, func(match Match) bool { return !isCode(trivia, match.Offset, match.Offset+len(match.Before)) }), err
}

// isCode accepts a match that holds whole strings, as in log("start"), but not one
// that lies in a string or a comment, or has an end inside one.
func isCode(trivia []provider.Trivia, start, end int) bool {
	first, startsInside := triviaAt(trivia, start)
	last, endsInside := triviaAt(trivia, end-1)
	return (!startsInside || first.Start == start && first.End < end) && (!endsInside || last.End == end && last.Start > start)
}

func (m *matcher) inLine(file *provider.File, offset int, line []byte) (matches []Match) {
	for _, groups := range m.pattern.FindAllSubmatchIndex(line, maxMatches+1) {
		before, after := string(line[groups[0]:groups[1]]), m.Replacement
		if m.Regexp {
			after = string(m.pattern.Expand(nil, []byte(after), line, groups))
		}
		if before == "" {
			m.empty.Add(1)
		} else {
			matches = append(matches, Match{placeIn(file, offset+groups[0]), before, after, file, offset + groups[0]})
		}
	}
	return matches
}
