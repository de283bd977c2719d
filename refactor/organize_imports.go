package refactor

import (
	"context"

	"github.com/tenon-refactor/tenon/provider"
)

// An OrganizeImportsRequest names the file whose unused imports are to go.
type OrganizeImportsRequest struct {
	File string
}

// An ImportsPlan is the result of [Workspace.OrganizeImports].
type ImportsPlan struct {
	// Plan is nil if nothing is proven unused.
	*Plan
	File    string
	Removed []string
	// UncertainImports are the imports that may be unused, and stay.
	UncertainImports []UncertainImport
}

// An UncertainImport is a name that is not proven to be in use, nor to be unused.
type UncertainImport struct {
	Place
	Name, Reason string
}

// OrganizeImports plans to remove the imports of a file that are proven unused. It
// never sorts or adds any. Keeping an import breaks nothing, so those in doubt do
// not make the plan partial.
func (w *Workspace) OrganizeImports(ctx context.Context, request OrganizeImportsRequest) (*ImportsPlan, error) {
	return reading(ctx, w, func(v *view) (*ImportsPlan, error) {
		file, err := v.listedFile(request.File)
		if err != nil {
			return nil, err
		}
		result, lang := &ImportsPlan{File: file.Path()}, v.languageOf(file.Path())
		if lang == noLanguage {
			return result, nil
		}
		importer, err := ability[provider.Importer](v, lang, "organize imports")
		if err != nil {
			return nil, err
		}
		unused, err := importer.UnusedImports(ctx, file.Path())
		if err != nil {
			return nil, err
		}
		var spans []provider.Span
		for _, u := range unused {
			if u.Reason != "" {
				result.UncertainImports = append(result.UncertainImports, UncertainImport{placeIn(file, u.Start), u.Name, u.Reason})
			} else {
				result.Removed, spans = append(result.Removed, u.Name), append(spans, u.Span)
			}
		}
		if spans == nil {
			return result, nil
		}
		op := newOperation(v, "organize_imports", LexicalExact)
		op.tidies, op.recheck = true, []string{file.Path()}
		patch, err := importer.RemoveImports(ctx, file.Path(), spans)
		if err == nil {
			err = op.patch(patch)
		}
		if err == nil {
			result.Plan, err = op.conclude(ctx, w, file.Path())
		}
		if err != nil {
			return nil, err
		}
		return result, nil
	})
}
