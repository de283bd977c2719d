package refactor

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/txn"
)

// maxRepositories is how many repositories keep their caches at once.
const maxRepositories = 64

// shared is what the workspaces from one call to Open have in common.
type shared struct {
	settings
	launchRoot string
	tokens     tokenStore

	mu     sync.Mutex
	closed bool
	recent []*repository // latest first
}

// A repository is what is kept of one root between calls. Dropping it loses nothing.
type repository struct {
	root  string
	store *provider.Store
	// turns keeps this process's plans from seeing its own writes half done. A
	// reader takes one unit, and a writer all.
	turns *semaphore.Weighted
}

const allTurns = math.MaxInt32

func newShared(root string, s settings) *shared { return &shared{settings: s, launchRoot: root} }

func (s *shared) open(ctx context.Context, root string) *Workspace {
	w := &Workspace{root: root, tree: txn.New(root, s.stateDir), shared: s}
	if s.writes && w.recoveryDue(ctx) {
		recovery, _ := w.tree.Recover(ctx) // every write tries again, and reports a failure
		w.recovered.Store(recovery)
	}
	return w
}

// use returns what is kept of a root, and makes room for it at the cost of the
// repositories that have been idle longest.
func (s *shared) use(root string) (*repository, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, refuse(StatusUnavailable, "the workspace is closed")
	}
	i := slices.IndexFunc(s.recent, func(r *repository) bool { return r.root == root })
	if i < 0 {
		i = len(s.recent)
		s.recent = append(s.recent, &repository{root, provider.NewStore(root), semaphore.NewWeighted(allTurns)})
	}
	repo := s.recent[i]
	s.recent = slices.Insert(slices.Delete(s.recent, i, i+1), 0, repo)
	s.recent = slices.Delete(s.recent, min(len(s.recent), maxRepositories), len(s.recent))
	room := s.cacheBytes
	for _, r := range s.recent {
		room -= r.store.Trim(room)
	}
	return repo, nil
}

func (s *shared) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed, s.recent = true, nil
	s.tokens.clear()
	var failures []error
	for _, oracle := range s.oracles {
		failures = append(failures, oracle.Close())
	}
	return errors.Join(failures...)
}

// reading runs work on a fresh look at the repository.
func reading[T any](ctx context.Context, w *Workspace, work func(*view) (T, error)) (result T, err error) {
	defer survive(&err)
	repo, err := w.shared.use(w.root)
	if err != nil {
		return result, err
	}
	if err := repo.turns.Acquire(ctx, 1); err != nil {
		return result, err
	}
	defer repo.turns.Release(1)
	snapshot, err := repo.store.Snapshot(ctx)
	if err != nil {
		return result, err
	}
	return work(newView(snapshot, w.shared.providers))
}

// writing runs work once the gate is open and no other call of this process is under way.
func writing[T any](ctx context.Context, w *Workspace, work func(*repository) (T, error)) (result T, err error) {
	defer survive(&err)
	if !w.shared.writes {
		return result, refuse(StatusWriteGateClosed, "writing is not enabled, so plans can only be previewed")
	}
	repo, err := w.shared.use(w.root)
	if err != nil {
		return result, err
	}
	if err := repo.turns.Acquire(ctx, allTurns); err != nil {
		return result, err
	}
	defer repo.turns.Release(allTurns)
	return work(repo)
}

func (w *Workspace) recoveryDue(ctx context.Context) bool {
	due, _ := w.tree.RecoveryDue(ctx) // with no journal to read, nothing is due
	return due
}
