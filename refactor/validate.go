package refactor

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/txn"
)

// The limits of one plan.
const (
	MaxPlanFiles = 50_000
	MaxPlanEdits = 1_000_000
)

var sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)

func invalidPlan(path, format string, args ...any) *Refusal {
	return &Refusal{Status: StatusInvalidPlan, Reason: path + " " + fmt.Sprintf(format, args...), Paths: []string{path}}
}

// A planPart is one entry of a plan that names a path.
type planPart struct {
	role, path string
	// hash is nil for a destination.
	hash *string
}

func (p *Plan) parts() (parts []planPart) {
	for _, file := range p.Files {
		parts = append(parts, planPart{"edited file", file.Path, &file.SHA256})
	}
	for _, move := range p.Moves {
		parts = append(parts, planPart{`rename's "from"`, move.From, &move.SHA256}, planPart{`rename's "to"`, move.To, nil})
	}
	for _, removal := range p.Deletes {
		parts = append(parts, planPart{"delete", removal.Path, &removal.SHA256})
	}
	for _, create := range p.Creates {
		parts = append(parts, planPart{"created file", create.Path, nil})
	}
	return parts
}

// hashes returns the files that the plan reads, with the hash that each must have.
func (p *Plan) hashes() map[string]string {
	hashes := map[string]string{}
	for _, part := range p.parts() {
		if part.hash != nil {
			hashes[part.path] = *part.hash
		}
	}
	return hashes
}

func (p *Plan) destinations() (paths []string) {
	for _, part := range p.parts() {
		if part.hash == nil {
			paths = append(paths, part.path)
		}
	}
	return paths
}

// vacatesInAnyCase reports whether a path may only seem taken, because case is
// ignored and the plan moves that very file. The transaction looks more closely.
func (p *Plan) vacatesInAnyCase(path string) bool {
	return slices.ContainsFunc(p.Moves, func(m Move) bool { return strings.EqualFold(m.From, path) })
}

// validate checks all that needs no look at the files.
func (p *Plan) validate() error {
	switch files := len(p.Files) + len(p.Moves) + len(p.Deletes) + len(p.Creates); {
	case files == 0:
		return refuse(StatusInvalidPlan, "the plan changes nothing")
	case files > MaxPlanFiles || p.EditCount() > MaxPlanEdits:
		return refuse(StatusInvalidPlan, "a plan holds at most %d files and %d edits", MaxPlanFiles, MaxPlanEdits)
	}
	hashes, roles := p.hashes(), map[string][]string{}
	for _, part := range p.parts() {
		if part.path == "" {
			return refuse(StatusInvalidPlan, "a %s has no path", part.role)
		}
		if err := txn.CheckPath(part.path); err != nil {
			return refusalOf(err, StatusInvalidPlan)
		}
		if part.hash != nil && !sha256Hex.MatchString(*part.hash) {
			return invalidPlan(part.path, "needs a sha256 of 64 lower-case hex digits, as a %s", part.role)
		}
		if part.hash != nil && *part.hash != hashes[part.path] {
			return invalidPlan(part.path, "has two different sha256 values")
		}
		if roles[part.path] = append(roles[part.path], part.role); !compatible(roles[part.path]) {
			return invalidPlan(part.path, "is named twice: as %s", strings.Join(roles[part.path], " and as "))
		}
	}
	for _, move := range p.Moves {
		if move.From == move.To {
			return invalidPlan(move.From, "is renamed to itself")
		}
	}
	return nil
}

// compatible reports whether one path can play all the roles, which come in the
// order of parts. A file may be edited and then moved, and a path that is vacated
// may be filled once.
func compatible(roles []string) bool {
	count := func(wanted ...string) (n int) {
		for _, role := range roles {
			if slices.Contains(wanted, role) {
				n++
			}
		}
		return n
	}
	edited, moved, deleted := count("edited file"), count(`rename's "from"`), count("delete")
	return edited+deleted <= 1 && moved+deleted <= 1 && count(`rename's "to"`, "created file") <= 1
}

// validateEdits checks the edits against the plan's sources.
func (p *Plan) validateEdits() error {
	vacated := map[string]bool{}
	for _, move := range p.Moves {
		vacated[move.From] = true
	}
	filled := p.destinations()
	for _, file := range p.Files {
		if !vacated[file.Path] && slices.Contains(filled, file.Path) {
			return invalidPlan(file.Path, "is both edited and replaced")
		}
		if len(file.Edits) == 0 {
			return invalidPlan(file.Path, "has no edits")
		}
		source, reached := p.sources[file.Path], 0
		for _, edit := range file.sorted() {
			if fault := edit.fault(source, reached); fault != "" {
				return invalidPlan(file.Path, "has an edit at line %d that %s", placeIn(source, edit.Start).Line, fault)
			}
			reached = edit.End
		}
	}
	return nil
}

// sorted keeps the order of insertions at one place.
func (f FileEdits) sorted() []Edit {
	return slices.SortedStableFunc(slices.Values(f.Edits), func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
}

func (e Edit) fault(source *provider.File, previousEnd int) string {
	content := source.Bytes()
	switch {
	case e.Start < 0 || e.End < e.Start || e.End > len(content):
		return "lies outside the file, or ends before it starts"
	case e.Start < previousEnd:
		return "overlaps another"
	case splitsCharacter(content, e.Start) || splitsCharacter(content, e.End):
		return "splits a character"
	case string(content[e.Start:e.End]) != e.Before:
		return fmt.Sprintf(`has the wrong "before": the file holds %.80q there`, content[e.Start:e.End])
	case e.After == e.Before:
		return "changes nothing"
	case !slices.Contains([]Provenance{Resolved, ExactLSP, Extracted, LexicalExact}, e.Provenance):
		return fmt.Sprintf("has the unproven provenance %.40q", e.Provenance)
	}
	return ""
}

func splitsCharacter(content []byte, offset int) bool {
	for start := offset - 1; start >= max(offset-utf8.UTFMax+1, 0); start-- {
		if _, size := utf8.DecodeRune(content[start:]); start+size > offset {
			return true
		}
	}
	return false
}
