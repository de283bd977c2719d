// Package refactor plans changes across the files of a repository, says what it
// proved and what it could not, and writes a plan only once it is confirmed.
//
// Planning never writes. Every occurrence of a name is edited because it is
// proven to be the target, left because it is proven not to be, or listed in
// [Plan.Uncertain]. A request that cannot be met gives a [*Refusal].
//
// The package names no language: import one for its side effect, such as
// lang/python, or lang/all for every one.
package refactor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/txn"
)

// A Workspace is one repository. It keeps no index: each call looks at the disk
// again, and reuses what it knows of the files that are unchanged. It is safe for
// concurrent use.
type Workspace struct {
	root   string
	tree   *txn.Tree
	shared *shared
	// recovered is what opening the workspace recovered, until that is reported.
	recovered atomic.Pointer[Recovery]
}

// An Option configures [Open].
type Option func(*settings)

type settings struct {
	writes, retarget bool
	providers        []provider.Provider
	oracles          map[string]provider.Oracle
	stateDir         string
	cacheBytes       int64
}

// AllowWrites opens the write gate. Without it a workspace only plans and previews.
func AllowWrites() Option { return func(s *settings) { s.writes = true } }

// AllowRetarget lets [Workspace.Repository] choose a folder outside the root.
func AllowRetarget() Option { return func(s *settings) { s.retarget = true } }

// WithProviders uses these languages instead of the registered ones. Where two
// own a file, the first has it.
func WithProviders(providers ...provider.Provider) Option {
	return func(s *settings) { s.providers = slices.Clone(providers) }
}

// WithStateDir keeps journals under dir instead of the user's state directory.
func WithStateDir(dir string) Option { return func(s *settings) { s.stateDir = dir } }

// WithCacheLimit bounds the memory that is kept between calls, for all
// repositories together. The default is 512 MiB.
func WithCacheLimit(bytes int64) Option { return func(s *settings) { s.cacheBytes = bytes } }

// Open returns the workspace at root. With [AllowWrites], it first recovers an
// interrupted transaction; if it cannot, it opens all the same, and says why at
// the first write.
func Open(root string, options ...Option) (*Workspace, error) {
	s := settings{providers: provider.Registered(), oracles: map[string]provider.Oracle{}, cacheBytes: 512 << 20}
	for _, option := range options {
		option(&s)
	}
	for name := range s.oracles {
		if !slices.ContainsFunc(s.providers, func(p provider.Provider) bool { return p.Name() == name }) {
			return nil, refuse(StatusInvalidArgs, "there is no language %q to give a second opinion on", name)
		}
	}
	dir, err := canonicalDir(root)
	if err != nil {
		return nil, err
	}
	return newShared(dir, s).open(context.Background(), dir), nil
}

// Repository returns the workspace of a folder, which has its own cache, tokens
// and history. The folder is absolute or relative to w's root, and must lie
// under the root given to [Open] unless [AllowRetarget] was given too. The
// workspace shares that one's options, and is closed with it.
func (w *Workspace) Repository(ctx context.Context, dir string) (*Workspace, error) {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(w.root, dir)
	}
	dir, err := canonicalDir(dir)
	if err != nil {
		return nil, err
	}
	rel, err := filepath.Rel(w.shared.launchRoot, dir)
	switch {
	case dir == w.root:
		return w, nil
	case (err != nil || !filepath.IsLocal(rel)) && !w.shared.retarget:
		return nil, refuse(StatusNoRepository, "%s is outside %s, and retargeting is not allowed", dir, w.shared.launchRoot)
	case slices.Contains(splitPath(dir), ".git"):
		return nil, refuse(StatusNoRepository, "%s is inside a .git folder", dir)
	}
	return w.shared.open(ctx, dir), nil
}

func splitPath(dir string) []string {
	if parent := filepath.Dir(dir); parent != dir {
		return append(splitPath(parent), filepath.Base(dir))
	}
	return nil
}

func canonicalDir(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err == nil {
		absolute, err = filepath.EvalSymlinks(absolute)
	}
	if err != nil {
		return "", refuse(StatusNoRepository, "%v", err)
	}
	if info, err := os.Stat(absolute); err != nil || !info.IsDir() {
		return "", refuse(StatusNoRepository, "%s is not a folder", dir)
	}
	return absolute, nil
}

// Root returns the repository's absolute path, with links resolved.
func (w *Workspace) Root() string { return w.root }

// Close drops the caches and tokens, and ends any language server. It closes
// every workspace that came from the same call to [Open].
func (w *Workspace) Close() error { return w.shared.close() }

// ReadFile returns the current contents of a file that a plan could name.
func (w *Workspace) ReadFile(ctx context.Context, path string) (*provider.File, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := txn.CheckPath(path); err != nil {
		return nil, refusalOf(err, StatusInvalidPlan)
	}
	repo, err := w.shared.use(w.root)
	if err != nil {
		return nil, err
	}
	return planned(repo.store.Unlisted(), path)
}

// planned reads a file that a plan names, which must be that file's own name.
func planned(snapshot *provider.Snapshot, path string) (*provider.File, error) {
	file, err := snapshot.Read(path)
	if os.IsNotExist(err) {
		err = fmt.Errorf("%s does not exist", path)
	} else if err == nil && file.Path() != path {
		err = fmt.Errorf("%s is or passes through a link, and no write does", path)
	}
	if err != nil {
		return nil, &Refusal{Status: StatusInvalidPlan, Reason: err.Error(), Paths: []string{path}}
	}
	return file, nil
}

// Snapshot looks at the repository, for a tool that asks providers questions of its own.
func (w *Workspace) Snapshot(ctx context.Context) (*provider.Snapshot, error) {
	return reading(ctx, w, func(v *view) (*provider.Snapshot, error) { return v.Snapshot, nil })
}

// Providers returns the workspace's languages. Where two own a file, the first has it.
func (w *Workspace) Providers() []provider.Provider { return slices.Clone(w.shared.providers) }
