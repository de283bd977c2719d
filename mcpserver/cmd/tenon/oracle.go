package main

import (
	"errors"
	"strings"
	"time"

	"github.com/google/shlex"
	"github.com/spf13/cobra"

	"github.com/tenon-refactor/tenon/provider/lsp"
	"github.com/tenon-refactor/tenon/refactor"
)

// oracleFlags are the only way in which a language server is ever named.
type oracleFlags struct {
	commands map[string][]string
	timeout  time.Duration
}

func (f *oracleFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().Func("lsp", "ask the server `LANGUAGE=COMMAND` about uncertain references (repeatable)", f.add)
	cmd.Flags().DurationVar(&f.timeout, "lsp-timeout", 30*time.Second, "how long one plan waits for a language server")
}

func (f *oracleFlags) add(value string) error {
	language, line, _ := strings.Cut(value, "=")
	command, err := shlex.Split(line)
	if err != nil || len(command) == 0 {
		return errors.New("want LANGUAGE=COMMAND, such as 'python=pyright-langserver --stdio'")
	}
	if f.commands == nil {
		f.commands = map[string][]string{}
	}
	f.commands[language] = command
	return nil
}

func (f *oracleFlags) options() (options []refactor.Option) {
	for language, command := range f.commands {
		options = append(options, refactor.WithOracle(language, lsp.New(lsp.Config{Command: command, Timeout: f.timeout})))
	}
	return options
}
