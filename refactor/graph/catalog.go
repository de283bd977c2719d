package graph

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tenon-refactor/tenon/refactor"
)

// A Catalog is the repositories of a workspace: its root or, if git does not know that
// folder, the git repositories under it. It is safe for concurrent use.
type Catalog struct {
	workspace *refactor.Workspace
	options   CatalogOptions
	plans     ledger

	mu     sync.Mutex
	recent []*Graph // latest first
}

const (
	// maxGraphs is how many repositories keep their graphs at once.
	maxGraphs = 8
	// maxNesting is how many folders deep repositories are looked for.
	maxNesting = 4
	// maxCountedFiles is how many source files one page may resolve, just for its statistics.
	maxCountedFiles = 400
)

// CatalogOptions give repositories by name or by absolute path.
type CatalogOptions struct {
	// Default is the one meant where none is given.
	Default string
	// Allowed, unless empty, are the only ones that are listed or can be chosen.
	Allowed []string
}

func (o CatalogOptions) allows(dir string) bool {
	return len(o.Allowed) == 0 || slices.Contains(o.Allowed, dir) || slices.Contains(o.Allowed, filepath.Base(dir))
}

// NewCatalog returns the catalog of a workspace.
func NewCatalog(workspace *refactor.Workspace, options CatalogOptions) *Catalog {
	return &Catalog{workspace: workspace, options: options}
}

// paths returns the repositories' folders, sorted.
func (c *Catalog) paths(ctx context.Context) []string {
	root := c.workspace.Root()
	found := repositoriesIn(ctx, root, maxNesting)
	if len(found) == 0 || found[0] != root && gitLine(ctx, root, "ls-files", "--", ".") != "" {
		found = []string{root}
	}
	return slices.DeleteFunc(found, func(dir string) bool { return !c.options.allows(dir) })
}

func repositoriesIn(ctx context.Context, dir string, depth int) (found []string) {
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
		return []string{dir}
	}
	entries, _ := os.ReadDir(dir) // a folder that cannot be read holds none
	for _, entry := range entries {
		if entry.IsDir() && depth > 0 && ctx.Err() == nil && !strings.HasPrefix(entry.Name(), ".") && entry.Name() != "node_modules" {
			found = append(found, repositoriesIn(ctx, filepath.Join(dir, entry.Name()), depth-1)...)
		}
	}
	return found
}

// Graph returns the graph of a repository, given by its name or its path. Empty
// means the default, or the only one.
func (c *Catalog) Graph(ctx context.Context, repository string) (*Graph, error) {
	paths, repository := c.paths(ctx), cmp.Or(repository, c.options.Default)
	fitting := slices.DeleteFunc(slices.Clone(paths), func(dir string) bool { return repository != "" && filepath.Base(dir) != repository })
	if len(fitting) > 1 && (repository == "" || !slices.Contains(fitting, filepath.Join(c.workspace.Root(), repository))) {
		return nil, refuse(refactor.StatusNoRepository, "there are %d repositories to choose from; give repo as one of: %s", len(fitting), c.describe(fitting))
	} else if len(fitting) == 1 {
		repository = fitting[0]
	}
	workspace, err := c.workspace.Repository(ctx, repository)
	if err != nil {
		return nil, refuse(refactor.StatusNoRepository, "repository %q not found (%v); choose from: %s", repository, err, c.describe(paths))
	} else if !c.options.allows(workspace.Root()) {
		return nil, refuse(refactor.StatusNoRepository, "repository %q is not among those allowed: %s", repository, c.describe(paths))
	}
	return c.graphOf(workspace), nil
}

func (c *Catalog) graphOf(workspace *refactor.Workspace) *Graph {
	c.mu.Lock()
	defer c.mu.Unlock()
	g := New(workspace)
	g.plans = &c.plans
	if i := slices.IndexFunc(c.recent, func(known *Graph) bool { return known.workspace.Root() == workspace.Root() }); i >= 0 {
		g = c.recent[i]
		c.recent = slices.Delete(c.recent, i, i+1)
	}
	c.recent = slices.Insert(c.recent[:min(len(c.recent), maxGraphs-1)], 0, g)
	return g
}

func (c *Catalog) describe(paths []string) string {
	var names []string
	for _, dir := range paths[:min(len(paths), 20)] {
		names = append(names, cmp.Or(strings.TrimPrefix(strings.TrimPrefix(dir, c.workspace.Root()), string(filepath.Separator)), filepath.Base(dir)))
	}
	if len(paths) > len(names) {
		names = append(names, "and more in list_repos")
	}
	return strings.Join(names, ", ")
}

// A ListRequest chooses a page of repositories. Limit is from 1 to 200, and by default 50.
type ListRequest struct{ Limit, Offset int }

// A Listing is the answer of [Catalog.List].
type Listing struct {
	Repositories []Repository `json:"repositories"`
	Page         ListingPage  `json:"pagination"`
}

// A ListingPage says which of Total repositories were returned.
type ListingPage struct {
	Total      int  `json:"total"`
	Limit      int  `json:"limit"`
	Offset     int  `json:"offset"`
	Returned   int  `json:"returned"`
	HasMore    bool `json:"hasMore"`
	NextOffset int  `json:"nextOffset,omitempty"`
}

// A Repository is a folder as it was at one moment. Branch and LastCommit are empty where git has none.
type Repository struct {
	Name       string    `json:"name"`
	Path       string    `json:"path"`
	Time       time.Time `json:"indexedAt"`
	LastCommit string    `json:"lastCommit"`
	Branch     string    `json:"branch"`
	Stats      Stats     `json:"stats"`
}

// Stats count the source files. The rest is set where the graph takes no time to build.
type Stats struct {
	Files       int  `json:"files"`
	Nodes       *int `json:"nodes,omitempty"`
	Edges       *int `json:"edges,omitempty"`
	Communities *int `json:"communities,omitempty"`
	Flows       *int `json:"processes,omitempty"`
}

// List describes the repositories.
func (c *Catalog) List(ctx context.Context, request ListRequest) (*Listing, error) {
	limit, err := bounded("limit", request.Limit, 50, 200)
	if err != nil {
		return nil, err
	}
	page, err := newPage(limit, request.Offset)
	if err != nil {
		return nil, err
	}
	paths, listing, allowance := c.paths(ctx), &Listing{Repositories: []Repository{}}, maxCountedFiles
	for _, dir := range cut(page, paths) {
		workspace, err := c.workspace.Repository(ctx, dir)
		if err != nil {
			return nil, err
		}
		g := c.graphOf(workspace)
		repository := g.Repository(ctx)
		if repository.Stats, err = g.stats(ctx, &allowance); err != nil {
			return nil, err
		}
		listing.Repositories = append(listing.Repositories, repository)
	}
	listing.Page = ListingPage{Total: len(paths), Limit: limit, Offset: page.Offset, Returned: len(listing.Repositories), HasMore: page.Truncated}
	if page.Truncated {
		listing.Page.NextOffset = page.Offset + limit
	}
	return listing, nil
}

// Repository describes the graph's repository, without its statistics.
func (g *Graph) Repository(ctx context.Context) Repository {
	root := g.workspace.Root()
	r := Repository{Name: filepath.Base(root), Path: root, Time: time.Now().UTC().Truncate(time.Second)}
	r.LastCommit, r.Branch, _ = strings.Cut(gitLine(ctx, root, "rev-parse", "HEAD", "--abbrev-ref", "HEAD"), "\n")
	return r
}

func (g *Graph) stats(ctx context.Context, allowance *int) (Stats, error) {
	snapshot, err := g.workspace.Snapshot(ctx)
	if err != nil {
		return Stats{}, err
	}
	stats := Stats{Files: len(snapshot.Files(newLanguages(snapshot, g.workspace.Providers()).owns))}
	if stats.Files > *allowance {
		return stats, nil
	}
	*allowance -= stats.Files
	return viewing(ctx, g, func(v *view) (Stats, error) {
		t := v.table()
		return Stats{len(v.files), new(t.count()), new(len(t.edges)), new(len(t.communities)), new(len(v.flows().all))}, nil
	})
}
