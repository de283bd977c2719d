package all

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/txtar"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor/refactortest"
)

// TestCasesAsWindowsSavesThem runs every language's cases again, with CRLF in all files.
// The source files of a rename also get a byte-order mark, and lose their last newline.
func TestCasesAsWindowsSavesThem(t *testing.T) {
	if testing.Short() {
		t.Skip("it repeats every case")
	}
	for _, p := range provider.Registered() {
		t.Run(p.Name(), func(t *testing.T) {
			names, _ := filepath.Glob(filepath.Join("..", strings.Replace(p.Name()+"/", "go/", "golang/", 1), "testdata", "*.txtar")) // the pattern is valid
			cases := fstest.MapFS{}
			for _, name := range names {
				data, err := os.ReadFile(name)
				if err != nil {
					t.Fatal(err)
				}
				if !bytes.ContainsAny(data, "␍␢␄") {
					cases[filepath.Base(name)] = &fstest.MapFile{Data: savedOnWindows(t, p, data)}
				}
			}
			refactortest.Test(t, p, cases)
		})
	}
}

var onFirstLine = regexp.MustCompile(`:1:\d|@1:\d`)

func savedOnWindows(t *testing.T, p provider.Provider, data []byte) []byte {
	archive := txtar.Parse(data)
	var request map[string]any
	isRename := bytes.Contains(data, []byte(`"rename_symbol"`)) && !onFirstLine.Match(data)
	for i, file := range archive.Files {
		if file.Name == "case.json" {
			if err := json.Unmarshal(file.Data, &request); err != nil {
				t.Fatal(err)
			}
			// These are written for LF.
			delete(request, "check")
			delete(request, "has")
			delete(request, "lacks")
			archive.Files[i].Data, _ = json.Marshal(request) // it was decoded just now
			continue
		}
		text := strings.ReplaceAll(string(file.Data), "\n", "␍\n")
		if isRename && p.Owns(file.Name) && text != "" && !strings.HasPrefix(text, "#!") {
			text = "␢" + strings.TrimSuffix(text, "␍\n") + "␄\n"
		}
		archive.Files[i].Data = []byte(text)
	}
	return txtar.Format(archive)
}
