package refactor_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/tenon-refactor/tenon/refactor"
)

func TestEachWriteIsPutToTheApprover(t *testing.T) {
	p := newProject(t, tree{"core.py": "def size():\n    pass\n"})
	asked, verdict := "", errors.New("not today")
	ctx := refactor.WithApproval(t.Context(), func(_ context.Context, write refactor.Write) error {
		asked += fmt.Sprintln(write.Label, write.Paths, write.Plan != nil)
		return verdict
	})
	token := must(p.Preview(ctx, p.plan("core.py#size", "width")))
	wantIn(t, refused(t, second(p.Apply(ctx, token)), refactor.StatusWriteDenied).Reason, "not today")
	p.expect("core.py", "def size():\n    pass\n")

	must(p.Apply(t.Context(), token))
	wantIn(t, refused(t, second(p.Journal().Rollback(ctx, "")), refactor.StatusWriteDenied).Reason, "not today")
	p.expect("core.py", "def width():\n    pass\n")
	verdict = nil
	must(p.Journal().Rollback(ctx, ""))
	p.expect("core.py", "def size():\n    pass\n")
	wantIn(t, asked, "rename size → width [core.py] true\nroll back rename size → width [core.py] false\n")
}
