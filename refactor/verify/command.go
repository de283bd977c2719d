package verify

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tenon-refactor/tenon/provider"
)

const (
	keptOutput = 4000
	maxLine    = 256 << 20
)

// An executor runs commands in one shadow.
type executor struct {
	shadow   *shadow
	original *regexp.Regexp
	env      []string
	timeout  time.Duration
}

func (v *verification) newExecutor(s *shadow) *executor {
	e := &executor{shadow: s, timeout: v.Timeout, original: regexp.MustCompile(`(^|[^\w./-])` + regexp.QuoteMeta(v.before.Root()) + `($|[^\w.-])`)}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if slices.Contains(v.KeepEnv, name) || !isSecret(name, value) && !strings.HasPrefix(name, "GIT_") && !strings.HasSuffix(name, "_ALLOW_SOURCE_EDITS") {
			e.env = append(e.env, e.redirect(entry))
		}
	}
	e.env = append(e.env, "CI=1", "NO_COLOR=1", "GIT_CEILING_DIRECTORIES="+s.top)
	return e
}

// redirect makes text that names the repository name the shadow instead.
func (e *executor) redirect(text string) string {
	return e.original.ReplaceAllString(text, "${1}"+strings.ReplaceAll(e.shadow.root, "$", "$$")+"${2}")
}

func (e *executor) getenv(name string) string {
	for _, entry := range slices.Backward(e.env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

var (
	secretName  = regexp.MustCompile(`(?i)(^|_)(SECRETS?|TOKENS?|KEYS?|APIKEY|PASS(WORD|WD|PHRASE)?|CREDENTIALS?|COOKIE|SESSION|AUTH|CERT|PEM|DSN)(_|$)`)
	secretValue = regexp.MustCompile(`://[^/\s:@]+:[^/\s@]+@|-----BEGIN |^(gh[pousr]_|github_pat_|glpat-|sk-|sk_live_|xox[abprs]-|npm_|pypi-|AKIA|eyJ)\S{12}`)
	opaqueValue = regexp.MustCompile(`^[\w+=-][\w+/=-]{31,}$`)
)

func isSecret(name, value string) bool {
	return secretName.MatchString(name) || secretValue.MatchString(value) || opaqueValue.MatchString(value) && entropy(value) >= 4
}

// entropy returns the bits in each byte of text.
func entropy(text string) (bits float64) {
	var counts [256]float64
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, count := range counts {
		if share := count / float64(len(text)); share > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}

func (e *executor) exec(ctx context.Context, command provider.Command) (*provider.Exit, error) {
	limited, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	args := make([]string, len(command.Args))
	for i, arg := range command.Args {
		args[i] = e.redirect(arg)
	}
	cmd := exec.CommandContext(limited, e.lookPath(args[0]), args[1:]...)
	cmd.Dir = filepath.Join(e.shadow.root, command.Dir)
	cmd.Env = slices.Concat(e.env, command.Env, []string{"PWD=" + cmd.Dir})
	out := new(tail)
	stdout, stderr := &lineWriter{tail: out, read: command.Line}, &lineWriter{tail: out}
	if cmd.Stdout, cmd.Stderr = stdout, stdout; command.Quiet {
		cmd.Stderr = stderr
	}
	ownGroup(cmd)
	cmd.Cancel = func() error { return killGroup(cmd) }
	cmd.WaitDelay = time.Second // a process that the tests left behind may hold the pipe
	err := cmd.Run()
	if cmd.Process != nil {
		_ = killGroup(cmd) // most often nothing is left
	}
	stdout.flush()
	stderr.flush()
	const notFound = 127
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist):
		return &provider.Exit{Code: notFound, Output: err.Error()}, nil
	case cmd.ProcessState == nil:
		return nil, err
	}
	output := strings.ToValidUTF8(strings.ReplaceAll(string(out.text), e.shadow.root+string(filepath.Separator), ""), "")
	return &provider.Exit{Code: cmd.ProcessState.ExitCode(), TimedOut: limited.Err() != nil, Output: strings.TrimSpace(output)}, nil
}

// lookPath searches the commands' own PATH, which may lead into the shadow.
func (e *executor) lookPath(program string) string {
	for _, dir := range filepath.SplitList(e.getenv("PATH")) {
		if found, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(dir) && filepath.Base(program) == program {
			return found
		}
	}
	return program
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) add(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, text[max(len(text)-keptOutput, 0):]...)
	t.text = t.text[max(len(t.text)-keptOutput, 0):]
}

// A lineWriter hands whole lines to read, and what that returns to the tail.
type lineWriter struct {
	tail    *tail
	read    func(string) string
	pending []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	if w.read == nil {
		w.tail.add(string(data))
		return len(data), nil
	}
	for line := range bytes.Lines(data) {
		if w.pending = append(w.pending, line...); bytes.HasSuffix(line, []byte("\n")) || len(w.pending) > maxLine {
			w.flush()
		}
	}
	return len(data), nil
}

func (w *lineWriter) flush() {
	if len(w.pending) > 0 {
		w.tail.add(w.read(string(w.pending)))
		w.pending = w.pending[:0]
	}
}
