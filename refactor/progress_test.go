package refactor_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/tenon-refactor/tenon/refactor"
)

func TestALongRenameReportsAndCanBeCancelled(t *testing.T) {
	files := tree{"core.py": "def size():\n    pass\n"}
	for i := range 299 {
		files[fmt.Sprintf("use%d.py", i)] = "from core import size\n"
	}
	p, request := newProject(t, files), refactor.RenameRequest{Symbol: "core.py#size", NewName: "width"}
	var news []refactor.Progress
	must(p.Rename(refactor.WithProgress(t.Context(), func(p refactor.Progress) { news = append(news, p) }), request))
	if !slices.Contains(news, refactor.Progress{Stage: "resolving size", Done: 150, Total: 300}) {
		t.Errorf("the news was %v", news)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := p.Rename(refactor.WithProgress(ctx, func(p refactor.Progress) {
		if p.Done == 30 {
			cancel()
		}
	}), request)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
