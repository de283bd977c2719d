package txn

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"time"
)

// formatVersion is that of the records written now. docs/safety.md describes the
// format; every earlier version must stay readable.
const formatVersion = 1

const firstLine = "tenon-journal %d %s\n"

// A transaction is one record of the journal: all that is needed to finish
// going back, whether it was interrupted or is being rolled back.
type transaction struct {
	ID    string    `json:"id"`
	Time  time.Time `json:"time"`
	Root  string    `json:"root"`
	Label string    `json:"label"`
	// Undoes holds the transactions that this one rolls back.
	Undoes []string `json:"undoes,omitempty"`
	Steps  []step   `json:"steps"`
	// Folders are listed outermost first.
	MadeDirs    []folder `json:"madeDirs,omitempty"`
	RemovedDirs []folder `json:"removedDirs,omitempty"`

	// removable, unless nil, holds the only folders that may go when they are emptied.
	removable map[string]bool
}

// A step takes one path from one version to another; nil is no file.
type step struct {
	Path   string   `json:"path"`
	Before *version `json:"before"`
	After  *version `json:"after"`
}

type version struct {
	SHA256 string `json:"sha256"`
	Size   int    `json:"size"`
	attributes
	content []byte
}

type folder struct {
	Path string `json:"path"`
	attributes
}

func newVersion(content []byte, attrs attributes) *version {
	return &version{SHA256: hexHash(sha256.Sum256(content)), Size: len(content), attributes: attrs, content: content}
}

func (v *version) same(other *version) bool {
	return v == other || v != nil && other != nil && v.SHA256 == other.SHA256
}

// staged is where the contents for a step wait, beside their target.
func (tx *transaction) staged(i int) string {
	return path.Join(path.Dir(tx.Steps[i].Path), fmt.Sprintf(".tenon-%s-%d.tmp", tx.ID, i))
}

// encode returns the record in parts: a first line with the version and the
// header's hash, the header, and each original file.
func (tx *transaction) encode() ([][]byte, error) {
	header, err := json.Marshal(tx)
	if err != nil {
		return nil, err
	}
	header = append(header, '\n')
	parts := [][]byte{append(fmt.Appendf(nil, firstLine, formatVersion, hexHash(sha256.Sum256(header))), header...)}
	for _, s := range tx.Steps {
		if s.Before != nil {
			parts = append(parts, s.Before.content)
		}
	}
	return parts, nil
}

var (
	errCorrupt = errors.New("it is corrupt")
	validID    = regexp.MustCompile(`^[0-9a-f]{32}$`)
)

// decodeHeader reads a record up to its original files.
func decodeHeader(r *bufio.Reader) (*transaction, error) {
	var format int
	var hash string
	line, err := r.ReadString('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if _, err := fmt.Sscanf(line, "tenon-journal %d", &format); err == nil && format > formatVersion {
		return nil, fmt.Errorf("its format, version %d, needs a newer release", format)
	}
	if _, err := fmt.Sscanf(line, firstLine, &format, &hash); err != nil || format < 1 {
		return nil, errCorrupt
	}
	header, err := r.ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	tx := new(transaction)
	if hexHash(sha256.Sum256(header)) != hash || json.Unmarshal(header, tx) != nil || !tx.wellFormed() {
		return nil, errCorrupt
	}
	return tx, nil
}

func (tx *transaction) wellFormed() bool {
	return validID.MatchString(tx.ID) && validSteps(tx.Steps) == nil &&
		!slices.ContainsFunc(slices.Concat(tx.MadeDirs, tx.RemovedDirs), func(f folder) bool { return CheckPath(f.Path) != nil })
}

// decode reads a whole record, and checks each original against its hash.
func decode(record []byte) (*transaction, error) {
	r := bufio.NewReader(bytes.NewReader(record))
	tx, err := decodeHeader(r)
	if err != nil {
		return nil, err
	}
	rest, _ := io.ReadAll(r) // from memory
	for _, s := range tx.Steps {
		if s.Before == nil {
			continue
		}
		if s.Before.Size < 0 || s.Before.Size > len(rest) {
			return nil, errCorrupt
		}
		s.Before.content, rest = rest[:s.Before.Size], rest[s.Before.Size:]
		if hexHash(sha256.Sum256(s.Before.content)) != s.Before.SHA256 {
			return nil, errCorrupt
		}
	}
	return tx, nil
}

// pendingRoot returns the root that the record in a file is about, or "".
func pendingRoot(name string) string {
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	if tx, err := decodeHeader(bufio.NewReader(file)); err == nil {
		return tx.Root
	}
	return ""
}
