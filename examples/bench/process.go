package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

// A process is a server on standard input and output, with whatever it starts.
type process struct {
	*jsonrpc2.Conn
	cmd     *exec.Cmd
	started time.Time
	// scratch is where it keeps any cache, so that each start is cold.
	scratch string
}

type pipes struct {
	io.ReadCloser
	io.Writer
}

type handler func(*jsonrpc2.Request) json.RawMessage

func (h handler) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	if result := h(request); !request.Notif {
		_ = conn.Reply(ctx, request.ID, result) // a server that has gone fails the next call
	}
}

func start(ctx context.Context, dir string, args, env []string, stream func(io.ReadWriteCloser) jsonrpc2.ObjectStream, h handler) (*process, error) {
	scratch, err := os.MkdirTemp("", "tenon-bench-")
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Setpgid: true}
	cmd.Env = append(append(os.Environ(), env...), "XDG_STATE_HOME="+scratch, "GOPLSCACHE="+scratch)
	in, _ := cmd.StdinPipe() // these fail only once it has started
	out, _ := cmd.StdoutPipe()
	p := &process{cmd: cmd, started: time.Now(), scratch: scratch}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p.Conn = jsonrpc2.NewConn(ctx, stream(pipes{out, in}), h, jsonrpc2.SetLogger(silent{}))
	return p, nil
}

type silent struct{}

func (silent) Printf(string, ...any) {}

func (p *process) stop() {
	_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) // it may have ended already
	_ = p.cmd.Wait()
	os.RemoveAll(p.scratch)
}

// peakMegabytes adds up the high-water marks of the living processes in its group.
func (p *process) peakMegabytes() (total float64) {
	paths, _ := filepath.Glob("/proc/[0-9]*/status") // the pattern is valid
	for _, path := range paths {
		var pid, kilobytes int
		_, _ = fmt.Sscanf(path, "/proc/%d", &pid)
		if group, err := syscall.Getpgid(pid); err != nil || group != p.cmd.Process.Pid {
			continue
		}
		status, _ := os.ReadFile(path) // one that has just ended counts for nothing
		_, mark, _ := strings.Cut(string(status), "VmHWM:")
		_, _ = fmt.Sscan(mark, &kilobytes)
		total += float64(kilobytes) / 1024
	}
	return total
}
