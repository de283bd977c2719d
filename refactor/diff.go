package refactor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns the plan as a git diff. For a plan built by hand, it needs the
// copy that [Workspace.Pending] returns, which knows the original files.
func (p *Plan) Diff() string {
	var diff strings.Builder
	moved := map[string]string{}
	for _, move := range p.Moves {
		moved[move.From] = move.To
	}
	for _, file := range p.Files {
		to, isMoved := moved[file.Path]
		if !isMoved {
			to = file.Path
		}
		delete(moved, file.Path)
		writeDiffHeader(&diff, file.Path, to)
		edits := make([]udiff.Edit, len(file.Edits))
		for i, edit := range file.Edits {
			edits[i] = udiff.Edit{Start: edit.Start, End: edit.End, New: edit.After}
		}
		writeHunks(&diff, gitPath("a/", file.Path), gitPath("b/", to), p.text(file.Path), edits...)
	}
	for _, move := range p.Moves {
		if _, unwritten := moved[move.From]; unwritten {
			writeDiffHeader(&diff, move.From, move.To)
		}
	}
	for _, create := range p.Creates {
		writeDiffHeader(&diff, create.Path, create.Path)
		diff.WriteString("new file mode 100644\n")
		writeHunks(&diff, "/dev/null", gitPath("b/", create.Path), "", udiff.Edit{New: create.Content})
	}
	for _, removal := range p.Deletes {
		writeDiffHeader(&diff, removal.Path, removal.Path)
		diff.WriteString("deleted file mode 100644\n")
		text := p.text(removal.Path)
		writeHunks(&diff, gitPath("a/", removal.Path), "/dev/null", text, udiff.Edit{End: len(text)})
	}
	return diff.String()
}

func (p *Plan) text(path string) string {
	if file := p.sources[path]; file != nil {
		return string(file.Bytes())
	}
	return ""
}

func writeDiffHeader(diff *strings.Builder, from, to string) {
	fmt.Fprintf(diff, "diff --git %s %s\n", gitPath("a/", from), gitPath("b/", to))
	if from != to {
		fmt.Fprintf(diff, "rename from %s\nrename to %s\n", gitPath("", from), gitPath("", to))
	}
}

func writeHunks(diff *strings.Builder, from, to, original string, edits ...udiff.Edit) {
	edits = slices.DeleteFunc(edits, func(e udiff.Edit) bool { return e.Start == e.End && e.New == "" })
	// It fails only for edits that do not fit the original, which then have no hunks to show.
	hunks, _ := udiff.ToUnified(from, to, original, edits, udiff.DefaultContextLines)
	diff.WriteString(hunks)
}

// gitPath quotes a path that git could not otherwise tell from its neighbour.
func gitPath(side, path string) string {
	if strings.ContainsAny(path, `" `) {
		return `"` + side + strings.ReplaceAll(path, `"`, `\"`) + `"`
	}
	return side + path
}
