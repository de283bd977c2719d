package testrun

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tenon-refactor/tenon/lang/internal/suite"
	"github.com/tenon-refactor/tenon/provider"
)

type regions = map[string][]provider.Region

func pathOf(address string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.Scheme == "file" {
		return parsed.Path
	}
	return address
}

// offsetOf places a line, from 1, and a column in UTF-16 units, from 0.
func offsetOf(file *provider.File, line, column int) int {
	start, end, ok := file.Line(line)
	if !ok {
		return len(file.Bytes())
	}
	for offset, character := range string(file.Bytes()[start:end]) {
		if start+offset == 0 && character == '\uFEFF' {
			continue
		}
		if column -= utf16.RuneLen(character); column < 0 {
			return start + offset
		}
	}
	return end
}

type place struct {
	Line int
	// Column is missing where a source map knows only the line.
	Column *int
}

type extent struct{ Start, End place }

func (e extent) in(file *provider.File, count int64) provider.Region {
	const wholeLine = 1 << 30
	return provider.Region{Count: count, Span: provider.Span{
		Start: offsetOf(file, e.Start.Line, *cmp.Or(e.Start.Column, new(0))),
		End:   offsetOf(file, e.End.Line, *cmp.Or(e.End.Column, new(wholeLine))),
	}}
}

type istanbulFile struct {
	StatementMap map[string]extent
	FnMap        map[string]struct{ Loc extent }
	BranchMap    map[string]struct {
		Type      string
		Locations []extent
	}
	S, F map[string]int64
	B    map[string][]int64
}

func readIstanbul(bench provider.TestEnvironment) (regions, string) {
	reports := suite.Records[map[string]istanbulFile](bench.Scratch, "coverage", "coverage-final.json")
	if reports == nil {
		return nil, "the runner wrote no coverage report"
	}
	all := regions{}
	for name, f := range reports[0] {
		file := suite.Listed(bench, name)
		// A report may list files that no test loaded.
		if file == nil || len(f.S) > 0 && slices.Max(slices.Collect(maps.Values(f.S))) == 0 {
			continue
		}
		list := []provider.Region{}
		for _, id := range slices.Sorted(maps.Keys(f.StatementMap)) {
			list = append(list, f.StatementMap[id].in(file, f.S[id]))
		}
		for _, id := range slices.Sorted(maps.Keys(f.FnMap)) {
			list = append(list, f.FnMap[id].Loc.in(file, f.F[id]))
		}
		for _, id := range slices.Sorted(maps.Keys(f.BranchMap)) {
			for i, arm := range f.BranchMap[id].Locations {
				// The arms of an if are located at the whole statement; their own statements say more.
				if f.BranchMap[id].Type != "if" && i < len(f.B[id]) && arm.Start.Line > 0 {
					list = append(list, arm.in(file, max(f.B[id][i], 0)))
				}
			}
		}
		all[file.Path()] = list
	}
	return all, ""
}

// A v8Report is one process's coverage. Offsets count UTF-16 units of the code that ran.
type v8Report struct {
	Result []struct {
		URL       string
		Functions []struct{ Ranges []v8Range }
	}
	SourceMaps map[string]struct {
		LineLengths []int
		Data        *sourceMap
	} `json:"source-map-cache"`
}

type v8Range struct {
	StartOffset, EndOffset int
	Count                  int64
}

func readV8(bench provider.TestEnvironment) (regions, string) {
	reports := suite.Records[v8Report](bench.Scratch, "coverage", "*.json")
	if reports == nil {
		return nil, "no Node.js process wrote coverage"
	}
	// counts holds, for each byte of a file, one more than how often it ran, or 0 if that is not known.
	counts := map[*provider.File][]int64{}
	for _, report := range reports {
		for _, script := range report.Result {
			name := pathOf(script.URL)
			if !strings.HasPrefix(name, bench.Root+"/") || strings.Contains(name, "/node_modules/") {
				continue
			}
			var ranges []v8Range
			for _, function := range script.Functions {
				ranges = append(ranges, function.Ranges...)
			}
			cached := report.SourceMaps[script.URL]
			for file, own := range countBytes(bench, name, countUnits(ranges), cached.Data, cached.LineLengths) {
				if counts[file] == nil {
					counts[file] = make([]int64, len(own))
				}
				for i, count := range own {
					counts[file][i] = max(counts[file][i]+count-1, counts[file][i], count)
				}
			}
		}
	}
	all := regions{}
	for file, own := range counts {
		all[file.Path()] = runsOf(own)
	}
	return all, ""
}

// countUnits gives each unit the count of the innermost range around it.
func countUnits(ranges []v8Range) (counts []int64) {
	slices.SortStableFunc(ranges, func(a, b v8Range) int { return (b.EndOffset - b.StartOffset) - (a.EndOffset - a.StartOffset) })
	for _, r := range ranges {
		if r.StartOffset < 0 || r.EndOffset > provider.MaxFileSize*4 {
			return nil
		}
		counts = append(counts, make([]int64, max(r.EndOffset-len(counts), 0))...)
		for i := r.StartOffset; i < r.EndOffset; i++ {
			counts[i] = r.Count
		}
	}
	return counts
}

// countBytes carries the counts of a script over to the files that it is made from.
func countBytes(bench provider.TestEnvironment, name string, units []int64, mapping *sourceMap, lineLengths []int) map[*provider.File][]int64 {
	if mapping == nil {
		mapping, lineLengths = sourceMapBeside(name)
	}
	if mapping != nil {
		return mapping.carry(bench, name, units, lineLengths)
	}
	file := suite.Listed(bench, name)
	if file == nil {
		return nil
	}
	counts, unit, skipped := make([]int64, len(file.Bytes())), 0, 0
	text := string(file.Bytes())
	if length := len(utf16.Encode([]rune(text))); strings.HasPrefix(text, "\uFEFF") && length == len(units)+1 {
		skipped = len("\uFEFF")
	} else if length != len(units) {
		return nil // a loader changed the code, and left no map
	}
	for offset, character := range text[skipped:] {
		counts[skipped+offset], unit = units[unit]+1, unit+utf16.RuneLen(character)
	}
	return map[*provider.File][]int64{file: counts}
}

func runsOf(counts []int64) []provider.Region {
	list := []provider.Region{}
	for i, count := range counts {
		if last := len(list) - 1; count > 0 && last >= 0 && list[last].End == i && list[last].Count == count-1 {
			list[last].End++
		} else if count > 0 {
			list = append(list, provider.Region{Span: provider.Span{Start: i, End: i + 1}, Count: count - 1})
		}
	}
	return list
}

var mapComment = regexp.MustCompile(`//# sourceMappingURL=(\S+)\s*$`)

// sourceMapBeside reads the map that a compiled file names, and the lengths of that file's lines.
func sourceMapBeside(name string) (mapping *sourceMap, lineLengths []int) {
	code, _ := os.ReadFile(name) // without it there is no map
	m := mapComment.FindSubmatch(code)
	if m == nil {
		return nil, nil
	}
	data, _ := os.ReadFile(filepath.Join(filepath.Dir(name), string(m[1])))
	if _, inline, ok := bytes.Cut(m[1], []byte(";base64,")); ok {
		data, _ = base64.StdEncoding.DecodeString(string(inline))
	}
	if json.Unmarshal(data, &mapping) != nil {
		return nil, nil
	}
	for line := range strings.SplitSeq(string(code), "\n") {
		lineLengths = append(lineLengths, len(utf16.Encode([]rune(line))))
	}
	return mapping, lineLengths
}
