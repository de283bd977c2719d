package java

import (
	"context"

	"github.com/tenon-refactor/tenon/lang/internal/jvm"
	"github.com/tenon-refactor/tenon/provider"
)

// Trivia implements [provider.Lexer].
func (a *analysis) Trivia(ctx context.Context, path string) (trivia []provider.Trivia, err error) {
	file, err := a.NewTask(ctx).Read(path)
	if err != nil {
		return nil, err
	}
	source := file.Bytes()
	for token := range jvm.JavaTokens(source) {
		switch start := source[token.Start]; {
		case start == '"', start == '\'':
			trivia = append(trivia, provider.Trivia{Span: token})
		case start == '/' && token.End > token.Start+1:
			trivia = append(trivia, provider.Trivia{Span: token, IsComment: true})
		}
	}
	return trivia, nil
}
