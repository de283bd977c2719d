// Package lsp makes a language server a [provider.Oracle].
//
// A server starts when it is first asked, one for each repository. It is only
// ever asked for definitions, and never changes a file on Tenon's behalf. Most
// servers run code that the repository chooses, such as build scripts and
// plug-ins, so enable one only where you would open the project in an editor.
package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tenon-refactor/tenon/provider"
)

const (
	defaultTimeout = 30 * time.Second
	// rest is how long a server that failed is left alone, so that each call does
	// not wait for it again.
	rest = time.Minute
	// maxServers bounds the repositories that have a server at once.
	maxServers = 4
)

// A Config says how to run a language server.
type Config struct {
	// Command is the program and its arguments. It speaks on standard input and output.
	Command []string
	// Timeout bounds one consultation, loading included. Zero means 30 seconds.
	Timeout time.Duration
}

// New returns an oracle that runs a language server. It starts nothing yet.
func New(config Config) provider.Oracle {
	o := &oracle{command: slices.Clone(config.Command), timeout: cmp.Or(config.Timeout, defaultTimeout), turn: semaphore.NewWeighted(1)}
	// The server runs in the repository, which must not get to say what a relative path means.
	if len(o.command) > 0 && filepath.Base(o.command[0]) != o.command[0] {
		o.command[0], _ = filepath.Abs(o.command[0])
	}
	o.life, o.end = context.WithCancel(context.Background())
	return o
}

type oracle struct {
	command []string
	timeout time.Duration
	life    context.Context
	end     context.CancelFunc

	turn     *semaphore.Weighted // guards the rest
	servers  []*server           // latest first
	failure  error
	failedAt time.Time
}

func (o *oracle) Definitions(ctx context.Context, c provider.Consultation) ([][]provider.Location, error) {
	limited, cancel := context.WithTimeout(ctx, o.timeout)
	defer cancel()
	defer context.AfterFunc(o.life, cancel)()
	if err := o.turn.Acquire(limited, 1); err != nil {
		return nil, err
	}
	defer o.turn.Release(1)

	s := o.take(c.Snapshot.Root())
	if time.Since(o.failedAt) < rest && (s == nil || !s.isLoaded()) {
		o.keep(s)
		return nil, o.failure
	}
	s, definitions, err := o.consult(limited, s, c)
	switch {
	case err == nil || ctx.Err() != nil:
	case limited.Err() != nil:
		err = fmt.Errorf("%s gave no answer in %v", o.command[0], o.timeout)
		fallthrough
	default:
		o.failure, o.failedAt = err, time.Now()
		// One that is still loading may be of use to a later plan.
		if s != nil && (s.isLoaded() || s.isDead()) {
			s.stop()
			s = nil
		}
	}
	o.keep(s)
	return definitions, err
}

// consult asks s, or a new server if s is nil or out of date. It returns the one that it asked.
func (o *oracle) consult(ctx context.Context, s *server, c provider.Consultation) (*server, [][]provider.Location, error) {
	now := stateOf(c)
	if s != nil && (s.isDead() || !s.state.sameProject(now)) {
		s.stop()
		s = nil
	}
	if s == nil {
		if len(o.command) == 0 || o.life.Err() != nil {
			return nil, nil, errors.New("the language server has no command, or is closed")
		}
		var err error
		if s, err = start(o.command, c.Snapshot.Root(), now); err != nil {
			return nil, nil, err
		}
	}
	if err := s.awaitLoaded(ctx); err != nil {
		return s, nil, err
	}
	if err := s.catchUp(ctx, c.Snapshot, now); err != nil {
		return s, nil, err
	}
	definitions := make([][]provider.Location, len(c.Sites))
	for i, site := range c.Sites {
		var err error
		if definitions[i], err = s.definitions(ctx, c.Snapshot, site); err != nil {
			return s, nil, err
		}
	}
	return s, definitions, nil
}

func (o *oracle) take(root string) (s *server) {
	if i := slices.IndexFunc(o.servers, func(s *server) bool { return s.root == root }); i >= 0 {
		s = o.servers[i]
		o.servers = slices.Delete(o.servers, i, i+1)
	}
	return s
}

func (o *oracle) keep(s *server) {
	if s != nil {
		o.servers = slices.Insert(o.servers, 0, s)
	}
	o.trim(maxServers)
}

func (o *oracle) trim(count int) {
	for len(o.servers) > count {
		o.servers[len(o.servers)-1].stop()
		o.servers = o.servers[:len(o.servers)-1]
	}
}

// Close ends the servers, and whatever they started.
func (o *oracle) Close() error {
	o.end()
	if err := o.turn.Acquire(context.Background(), 1); err != nil {
		return err
	}
	defer o.turn.Release(1)
	o.trim(0)
	return nil
}
