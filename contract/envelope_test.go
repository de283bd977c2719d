package contract

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/tenon-refactor/tenon/examples/provider/cssvars"
	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

const original = "\uFEFF/* é😀 */ a {}\r\nb { \xff }\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newWorkspace(t testing.TB) *refactor.Workspace {
	root := t.TempDir()
	if err := errors.Join(
		os.WriteFile(filepath.Join(root, "a.css"), []byte(original), 0o644), os.WriteFile(filepath.Join(root, "b.css"), []byte(original), 0o644),
		os.Symlink("a.css", filepath.Join(root, "link.css")), os.Symlink(".", filepath.Join(root, "here")), os.Mkdir(filepath.Join(root, "dir"), 0o755),
	); err != nil {
		t.Fatal(err)
	}
	return must(refactor.Open(root, refactor.AllowWrites(), refactor.WithProviders(cssvars.New()), refactor.WithStateDir(t.TempDir())))
}

// envelope wraps fields, in which HASH stands for the hash of the original.
func envelope(fields string) []byte {
	fields = strings.ReplaceAll(fields, "HASH", fmt.Sprintf(`"sha256": "%x"`, sha256.Sum256([]byte(original))))
	return []byte(`{"schemaVersion": "weavatrix.edit-plan.v1", "operation": "test", "createdAt": "ignored", ` + fields + `}`)
}

func edit(line, start, end int, before, after string) string {
	return fmt.Sprintf(`{"startLine": %d, "startChar": %d, "endLine": %[1]d, "endChar": %[3]d, "before": %q, "after": %q, "provenance": "RESOLVED"}`, line, start, end, before, after)
}

func file(path string, edits ...string) string {
	return fmt.Sprintf(`{"path": %q, HASH, "edits": [%s]}`, path, strings.Join(edits, ","))
}

func files(list ...string) string { return `"files": [` + strings.Join(list, ",") + `]` }

func preview(t *testing.T, w *refactor.Workspace, data []byte) (refactor.Token, error) {
	parsed, err := Parse(data)
	if err != nil {
		return refactor.Token{}, err
	}
	plan, err := parsed.Plan(t.Context(), w)
	if err != nil {
		return refactor.Token{}, err
	}
	return w.Preview(t.Context(), plan)
}

var (
	good     = edit(1, 11, 12, "a", "i")
	fullPlan = files(file("a.css", good, edit(3, 0, 0, "", "1"), edit(3, 0, 0, "", "2"),
		`{"startLine": 2, "startChar": 4, "endLine": 2, "endChar": 5, "beforeBase64": "/w==", "afterBase64": "/g==", "provenance": "LEXICAL_EXACT"}`)) +
		`, "renames": [{"from": "a.css", "to": "new/c.css", HASH}], "deletes": [{"path": "b.css", HASH}], "creates": [{"path": "d.bin", "contentBase64": "/w=="}]`
)

var invalidPlans = map[string]string{
	`no "from"`:            `"renames": [{"to": "c.css", HASH}]`,
	`no "to"`:              `"renames": [{"from": "a.css", HASH}]`,
	`renames[0] has no`:    `"renames": [{"from": "a.css", "to": "c.css"}]`,
	`no "path"`:            `"deletes": [{HASH}]`,
	`no "sha256"`:          `"deletes": [{"path": "a.css", "sha256": null}]`,
	`no "after"`:           files(file("a.css", strings.Replace(good, `"after"`, `"later"`, 1))),
	`no "content"`:         `"creates": [{"path": "c.css"}]`,
	`has no path`:          `"deletes": [{"path": "", HASH}]`,
	`64 lower-case`:        `"deletes": [{"path": "a.css", "sha256": "abc"}]`,
	`as its "files"`:       `"files": "a.css"`,
	`changes nothing`:      files(),
	`has no edits`:         files(file("a.css")),
	`overlaps`:             files(file("a.css", good, edit(1, 10, 13, " a ", ""))),
	`wrong "before"`:       files(file("a.css", edit(1, 11, 12, "b", "i"))),
	`that changes nothing`: files(file("a.css", edit(1, 11, 12, "a", "a"))),
	`splits a character`:   files(file("a.css", edit(1, 6, 6, "", "x"))),
	`past the end`:         files(file("a.css", edit(2, 9, 9, "", "x"))),
	`outside the file`:     files(file("a.css", edit(4, 0, 0, "", "x"))),
	`ends before it`:       files(file("a.css", edit(1, 12, 11, "a", "x"))),
	`unproven provenance`:  files(file("a.css", strings.Replace(good, "RESOLVED", "GUESSED", 1))),
	`would not parse`:      files(file("a.css", edit(1, 13, 14, "{", ""))),
	`named twice`:          files(file("a.css", good), file("a.css", good)),
	`as delete`:            files(file("a.css", good)) + `, "deletes": [{"path": "a.css", HASH}]`,
	`edited and replaced`:  files(file("a.css", good)) + `, "renames": [{"from": "b.css", "to": "a.css", HASH}]`,
	`not a clean`:          files(file("a.css", good), file("./a.css", good)),
	`is absolute`:          `"creates": [{"path": "/c.css", "content": ""}]`,
	`has ".."`:             files(file("dir/../a.css", good)),
	`link.css is or`:       files(file("link.css", good)),
	`passes through`:       files(file("here/a.css", good)),
	`here is a link`:       `"creates": [{"path": "here/c.css", "content": ""}]`,
	`enters .git`:          `"creates": [{"path": ".git/hooks/pre-commit", "content": ""}]`,
	`does not exist`:       files(file("c.css", good)),
	`b.css exists`:         `"renames": [{"from": "a.css", "to": "b.css", HASH}]`,
	`dir exists`:           `"creates": [{"path": "dir", "content": ""}]`,
	`to itself`:            `"renames": [{"from": "a.css", "to": "a.css", HASH}]`,
}

func TestInvalidPlansNameTheCause(t *testing.T) {
	w := newWorkspace(t)
	for cause, fields := range invalidPlans {
		var refusal *refactor.Refusal
		if _, err := preview(t, w, envelope(fields)); !errors.As(err, &refusal) || refusal.Status != refactor.StatusInvalidPlan || !strings.Contains(refusal.Reason, cause) {
			t.Errorf("want INVALID_PLAN with %q, got %v", cause, err)
		}
	}
}

func TestEveryKindOfChange(t *testing.T) {
	w := newWorkspace(t)
	token := must(preview(t, w, envelope(fullPlan)))
	pending := must(w.Pending(t.Context(), token))
	if again := must(Parse(must(json.Marshal(must(Encode(pending)))))); !again.Describes(pending) || !must(Parse(envelope(fullPlan))).Describes(pending) {
		t.Error("the plan does not survive the round trip")
	}
	receipt := must(w.Apply(t.Context(), token))
	if got := fmt.Sprint(receipt.Created, receipt.Removed); got != "[d.bin new/c.css] [a.css b.css]" {
		t.Errorf("created and removed: %s", got)
	}
	for path, want := range map[string]string{"new/c.css": "\uFEFF/* é😀 */ i {}\r\nb { \xfe }\n12", "d.bin": "\xff"} {
		if got := must(os.ReadFile(filepath.Join(w.Root(), path))); string(got) != want {
			t.Errorf("%s holds %q", path, got)
		}
	}
}

func TestContractParses(t *testing.T) {
	if err := errors.Join(json.Unmarshal(refactorTools, new(document)), json.Unmarshal(graphTools, new(document)), json.Unmarshal(verifyTools, new(document))); err != nil || len(Tools()) != 20 {
		t.Fatalf("%d tools: %v", len(Tools()), err)
	}
}

// checkPositions compares the ruler, in the order given, with counting from the start of the line.
func checkPositions(t *testing.T, text string, order *rand.Rand) {
	offsets := []int{len(text)}
	for offset := range text {
		offsets = append(offsets, offset)
	}
	order.Shuffle(len(offsets), func(i, j int) { offsets[i], offsets[j] = offsets[j], offsets[i] })
	source := provider.NewFile("f", []byte(text))
	there, back := newRuler(source), newRuler(source)
	for _, offset := range offsets {
		lines := strings.Split(text[:offset], "\n")
		line, char := there.position(offset)
		if want := len(utf16.Encode([]rune(lines[len(lines)-1]))); line != len(lines) || char != want {
			t.Fatalf("byte %d of %q is at %d:%d, want %d:%d", offset, text, line, char, len(lines), want)
		}
		if got, err := back.offset(line, char); got != offset || err != nil {
			t.Fatalf("%d:%d of %q is byte %d (%v), want %d", line, char, text, got, err, offset)
		}
	}
}

func TestPositionsRoundTrip(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 1)), []string{"a", "é", "漢", "😀", "\n", "\r\n", "\r", "\t", "\uFEFF", "\xff", "\xf0\x9f"}
	for range 500 {
		var text strings.Builder
		for range random.IntN(20) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkPositions(t, text.String(), random)
	}
}

func FuzzPositions(f *testing.F) {
	f.Add(original, uint64(1))
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		checkPositions(t, text[:min(len(text), 300)], rand.New(rand.NewPCG(seed, 0)))
	})
}

// Whatever arrives is refused for a reason, or else previewed as the plan that it describes.
func FuzzEnvelope(f *testing.F) {
	f.Add(envelope(fullPlan))
	for _, fields := range invalidPlans {
		f.Add(envelope(fields))
	}
	w := newWorkspace(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		var refusal *refactor.Refusal
		switch token, err := preview(t, w, data); {
		case err == nil:
			if !must(Parse(data)).Describes(must(w.Pending(t.Context(), token))) {
				t.Error("the token is for another plan")
			}
		case !errors.As(err, &refusal) || refusal.Status != refactor.StatusInvalidPlan && refusal.Status != refactor.StatusPreviewBlocked:
			t.Error(err)
		}
	})
}
