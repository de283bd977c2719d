package main

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// spread returns a project that uses one function in many files and folders.
func spread(name string, users int) tree {
	files := tree{"core.py": "def " + name + "(): pass\n"}
	for i := range users {
		files[fmt.Sprintf("part%d/user%d.py", i%4, i)] = "from core import " + name + "\n" + name + "()\n"
	}
	return files
}

func (p *project) interrupted() bool {
	return must(filepath.Glob(filepath.Join(p.state, "tenon", "*", "pending"))) != nil
}

// kill runs a writing command and kills it once the moment has come, if it ever does.
func (p *project) kill(moment func() bool, delay time.Duration, words ...string) {
	cmd := p.command(words...)
	check(cmd.Start())
	var ended atomic.Bool
	var killer sync.WaitGroup
	killer.Go(func() {
		for !ended.Load() && !moment() {
			time.Sleep(20 * time.Microsecond)
		}
		time.Sleep(delay)
		_ = cmd.Process.Kill()
	})
	_ = cmd.Wait()
	ended.Store(true)
	killer.Wait()
}

func TestKillsLeaveNoTornTree(t *testing.T) {
	before, after := spread("resolve", 40), spread("locate", 40)
	p := newProject(t, before)
	random := rand.New(rand.NewPCG(1, 1))
	kills, torn, current := 0, 0, before
	for round := 0; kills < 200; round++ {
		if round == 5000 {
			t.Fatalf("only %d kills came in the middle of a write", kills)
		}
		words, moment, delay := []string{"undo"}, p.interrupted, random.IntN(4000)
		if maps.Equal(current, before) {
			words = []string{"rename", "core.py#resolve", "locate", "--write"}
		}
		if round%2 == 0 {
			delay = 0
			moment = func() bool { return string(must(os.ReadFile(filepath.Join(p.root, "core.py")))) != current["core.py"] }
		}
		if round%7 == 0 {
			p.run(0, words...) // so that rollbacks get their turn
		} else if p.kill(moment, time.Duration(delay)*time.Microsecond, words...); p.interrupted() {
			kills++
			if files := p.files(); !maps.Equal(files, before) && !maps.Equal(files, after) {
				torn++
			}
			if round%3 == 0 {
				p.kill(func() bool { return true }, time.Duration(random.IntN(15_000))*time.Microsecond, "recover")
			}
			p.run(0, "recover")
			p.expect(current)
		}
		if current = p.files(); !maps.Equal(current, before) {
			p.expect(after)
		}
	}
	t.Logf("%d kills in the middle of a write; %d left the tree half written until recovery", kills, torn)
}

func TestRecoveryStopsAtAnEditedFile(t *testing.T) {
	before := spread("resolve", 3)
	p := newProject(t, before)
	p.run(0, "rename", "core.py#resolve", "locate", "--write")
	// Taking back the commit gives the state of a crash just before it.
	record := must(filepath.Glob(filepath.Join(p.state, "tenon", "*", "*.txn")))[0]
	check(os.Rename(record, filepath.Join(filepath.Dir(record), "pending")))
	const mine = "other = 1\n"
	p.write("part1/user1.py", mine)
	crashed := p.files()

	other := object{"symbol": "other", "new_name": "another"}
	wantIn(t, p.serve("mcp").call("PLANNED", "rename_symbol", other), "RECOVERY_DUE")
	c := p.serve(gateOpen, "mcp")
	wantIn(t, c.call("REPO_BUSY", "rename_symbol", confirmed(other, c.call("PLANNED", "rename_symbol", other))), "part1/user1.py")
	wantIn(t, p.run(exitRefused, "recover"), "part1/user1.py")
	p.expect(crashed)

	out := p.run(0, "recover", "--keep-edited")
	saved := filepath.Join(strings.TrimSpace(out[strings.LastIndex(out, " "):]), "part1/user1.py")
	wantIn(t, string(must(os.ReadFile(saved))), before["part1/user1.py"])
	before["part1/user1.py"] = mine
	p.expect(before)
}

var residentMemory = regexp.MustCompile(`RssAnon:\s*(\d+)`)

// memory returns a server's resident heap in MiB, or 0 where the system does not tell.
func (c *client) memory() int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.pid))
	if m := residentMemory.FindSubmatch(status); m != nil {
		return must(strconv.Atoi(string(m[1]))) >> 10
	}
	return 0
}

func TestConcurrentClientsNeverInterleave(t *testing.T) {
	p := newProject(t, spread("resolve", 6))
	servers := []*client{p.serve(gateOpen, "mcp"), p.serve(gateOpen, "mcp")}
	var applies, rollbacks, names atomic.Int64
	work := func(writes int64) {
		var clients sync.WaitGroup
		for i := range 8 {
			clients.Go(func() {
				c := servers[i%2]
				for applies.Load()+rollbacks.Load() < writes && !t.Failed() {
					arguments := object{"symbol": "core.py:1:5", "new_name": fmt.Sprint("name", names.Add(1))}
					if preview, _ := c.try("rename_symbol", arguments); preview["confirmToken"] == nil {
						continue // it saw the other process's write half done
					} else if answer, _ := c.try("rename_symbol", confirmed(arguments, preview)); answer["status"] != "APPLIED" {
						continue
					}
					applies.Add(1)
					if answer, text := c.try("rollback_last_apply", nil); answer["status"] == "ROLLED_BACK" {
						rollbacks.Add(1)
					} else if answer["status"] != "REPO_BUSY" {
						t.Errorf("rollback: %s", text)
					}
				}
			})
		}
		clients.Wait()
	}
	work(200)
	warm := servers[0].memory()
	work(1000)
	t.Logf("%d applies and %d rollbacks; memory went from %d to %d MiB", applies.Load(), rollbacks.Load(), warm, servers[0].memory())
	if grown := servers[0].memory() - warm; grown > 24 {
		t.Errorf("memory grew by %d MiB", grown)
	}
	for range applies.Load() - rollbacks.Load() {
		p.run(0, "undo")
	}
	p.expect(spread("resolve", 6))
}

func TestCancellingNeverTearsAWrite(t *testing.T) {
	names := []string{"resolve", "locate"}
	p := newProject(t, spread(names[0], 40))
	c := p.serve(gateOpen, "mcp")
	for round := range 30 {
		arguments := object{"symbol": "core.py:1:5", "new_name": names[1]}
		arguments = confirmed(arguments, c.call("PLANNED", "rename_symbol", arguments))
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(round)*500*time.Microsecond)
		_, _ = c.CallTool(ctx, &mcp.CallToolParams{Name: "rename_symbol", Arguments: arguments})
		cancel()
		// Once this has been answered, the token is spent and no write is under way.
		c.try("rename_symbol", arguments)
		if strings.Contains(p.files()["core.py"], names[1]) {
			names[0], names[1] = names[1], names[0]
		}
		p.expect(spread(names[0], 40))
	}
}
