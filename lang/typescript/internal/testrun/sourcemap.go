package testrun

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/suite"
	"github.com/tenon-refactor/tenon/provider"
)

type sourceMap struct {
	SourceRoot, Mappings string
	Sources              []string
}

// carry gives each mapped place in a source one more than the count of the code made from it.
func (m *sourceMap) carry(bench provider.TestEnvironment, script string, units []int64, lineLengths []int) map[*provider.File][]int64 {
	files, counts := m.files(bench, script), map[*provider.File][]int64{}
	var source, line, column, lineStart int
	for i, segments := range strings.Split(m.Mappings, ";") {
		if i >= len(lineLengths) {
			break
		}
		generated := lineStart
		for segment := range strings.SplitSeq(segments, ",") {
			fields := decodeVLQ(segment)
			if generated += append(fields, 0)[0]; len(fields) < 4 {
				continue
			}
			source, line, column = source+fields[1], line+fields[2], column+fields[3]
			if source < 0 || source >= len(files) || files[source] == nil || generated < 0 || generated >= len(units) {
				continue
			}
			file := files[source]
			if counts[file] == nil {
				counts[file] = make([]int64, len(file.Bytes()))
			}
			// Where one place makes several pieces of code, the one that ran least counts.
			if at := offsetOf(file, line+1, column); at < len(counts[file]) && (counts[file][at] == 0 || units[generated]+1 < counts[file][at]) {
				counts[file][at] = units[generated] + 1
			}
		}
		lineStart += lineLengths[i] + 1
	}
	return counts
}

// files returns the repository's file for each source, or nil where the code was not
// made from that file as it is now: a build that is out of date proves nothing.
func (m *sourceMap) files(bench provider.TestEnvironment, script string) []*provider.File {
	files := make([]*provider.File, len(m.Sources))
	for i, source := range m.Sources {
		name := pathOf(source)
		if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(script), m.SourceRoot, name)
		}
		if file := suite.Listed(bench, name); file != nil && !isOlder(script, name) {
			files[i] = file
		}
	}
	return files
}

func isOlder(name, other string) bool {
	info, err := os.Stat(name)
	otherInfo, otherErr := os.Stat(other)
	return err != nil || otherErr != nil || info.ModTime().Before(otherInfo.ModTime())
}

func decodeVLQ(text string) (values []int) {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	value, shift := 0, 0
	for i := range len(text) {
		digit := strings.IndexByte(digits, text[i])
		if value, shift = value|digit&31<<shift, shift+5; digit&32 == 0 {
			values = append(values, value>>1*(1-value&1*2))
			value, shift = 0, 0
		}
	}
	return values
}
