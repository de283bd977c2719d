package all

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

// A plant adds an unused import beside one that a file has, as a statement or in a
// list. Its template replaces a match, and NAME there is the name that it binds.
type plant struct{ pattern, template string }

var (
	typescriptPlants = []plant{
		{`(?m)^import \{ (\w+)[^{}\n]*\} from (.*)\n`, "${0}import { $1 as NAME } from $2\n"},
		{`(?m)^import \{ (\w+)([, ])`, "import { $1 as NAME, $1$2"},
		{`(?m)^(import \{.* (\w+)) \} from`, "$1, $2 as NAME } from"},
	}
	pythonPlants = []plant{
		{`(?m)^from [\w.]+ import \w+\n`, "${0}from collections import ChainMap as NAME\n"},
		{`(?m)^(from (?:\.|[a-z])[\w.]* import) (\w+)\n`, "$1 $2 as NAME, $2\n"},
		{`(?m)^(from (?:\.|[a-z])[\w.]* import) (\w+)\n`, "$1 (\n    $2,\n    $2 as NAME,\n)\n"},
	}
	rustPlants = []plant{
		{`(?m)^( *)use .*;\n`, "${0}${1}use std::collections::BinaryHeap as NAME;\n"},
		{`(?m)^( *)use (std|core)::([\w:]+);`, "${1}use $2::{$3, cell::Cell as NAME};"},
		{`(?m)^( *use [\w:]+::\{)([A-Z]\w+),`, "$1$2 as NAME, $2,"},
	}
	javaPlants   = []plant{{`(?m)^import .*;\r?\n`, "${0}import org.example.NAME;\n"}}
	csharpPlants = []plant{
		{`(?m)^using [\w.]+;\r?\n`, "${0}using NAME = System.Text.StringBuilder;\n"},
	}
	kotlinPlants = []plant{{`(?m)^import .*\n`, "${0}import java.util.BitSet as NAME\n"}}
	cppPlants    = []plant{
		{`(?m)^#\s*include [<"].*\n`, "${0}using std::NAME;\n"},
	}
	goPlants = []plant{
		{`(?m)^import \(\n`, "${0}\tNAME \"container/ring\"\n"},
		{`(?m)^import [("]`, "import NAME \"container/ring\"\n$0"},
	}
)

// drawPlanted plants an unused import, and returns the use that should remove it.
func (tr *toolTrial) drawPlanted(p pick) (string, attempt) {
	chosen, source := p.plants[tr.random.IntN(len(p.plants))], p.file.Bytes()
	pattern, name := regexp.MustCompile(chosen.pattern), fmt.Sprintf("Zq%dz", tr.uses)
	matches := pattern.FindAllSubmatchIndex(source, -1)
	if matches == nil {
		return "", nil
	}
	match := matches[tr.random.IntN(len(matches))]
	planted := pattern.Expand(nil, []byte(strings.ReplaceAll(chosen.template, "NAME", name)), source, match)
	tr.unplanted = p.file
	tr.restore(provider.NewFile(p.file.Path(), slices.Concat(source[:match[0]], planted, source[match[1]:])))
	return fmt.Sprintf("%s with %q", p.file.Path(), planted), func() (*refactor.Plan, error) {
		result, err := tr.workspace.OrganizeImports(tr.Context(), refactor.OrganizeImportsRequest{File: p.file.Path()})
		if err != nil {
			return nil, err
		}
		if result.Plan == nil || bytes.Contains(edited(result.Plan, p.file.Path()), []byte(name)) {
			return nil, fmt.Errorf("%w, with the doubts %v", errKept, result.UncertainImports)
		}
		return result.Plan, nil
	}
}

// edited returns a file as a plan that edits only that file leaves it.
func edited(plan *refactor.Plan, path string) (text []byte) {
	source, at := plan.Source(path).Bytes(), 0
	for _, edit := range plan.Files[0].Edits {
		text, at = append(append(text, source[at:edit.Start]...), edit.After...), edit.End
	}
	return append(text, source[at:]...)
}

// restore puts a file, if there is one, on the disk.
func (tr *toolTrial) restore(file *provider.File) {
	if file == nil {
		return
	}
	if err := os.WriteFile(filepath.Join(tr.workspace.Root(), file.Path()), file.Bytes(), 0o600); err != nil {
		tr.Fatal(err)
	}
}
