package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxMessage leaves room for a plan at the limits, sent back as JSON.
	maxMessage = 256 << 20
	// lastAnswers is how long the calls under way may take once the input has ended.
	lastAnswers = 30 * time.Second
)

// A lineConn carries one message a line. The SDK's own stdio transport ends the
// session, and every token with it, at the first line that is malformed or long,
// and drops the answers that are due when its input ends.
type lineConn struct {
	in       io.Reader
	incoming chan jsonrpc.Message
	closed   chan struct{}
	close    sync.Once

	mu  sync.Mutex
	out io.Writer
	// due holds the calls that are not answered yet, and answered signals each answer.
	due      map[jsonrpc.ID]bool
	answered chan struct{}
}

func newLineConn(in io.Reader, out io.Writer) *lineConn {
	return &lineConn{
		in: in, out: out, incoming: make(chan jsonrpc.Message), closed: make(chan struct{}),
		due: map[jsonrpc.ID]bool{}, answered: make(chan struct{}, 1),
	}
}

func (c *lineConn) Connect(context.Context) (mcp.Connection, error) {
	go c.receive()
	return c, nil
}

func (c *lineConn) receive() {
	defer close(c.incoming)
	for in := bufio.NewReaderSize(c.in, 64<<10); ; {
		line, tooLong, err := readLine(in)
		if message := c.decode(bytes.TrimSpace(line), tooLong); message != nil {
			select {
			case c.incoming <- message:
			case <-c.closed:
				return
			}
		}
		if err != nil {
			c.awaitAnswers()
			return
		}
	}
}

func readLine(in *bufio.Reader) (line []byte, tooLong bool, err error) {
	for {
		part, err := in.ReadSlice('\n')
		if tooLong = tooLong || len(line)+len(part) > maxMessage; !tooLong {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, tooLong, err
		}
	}
}

// decode answers a line that is no message itself, and then returns nil.
func (c *lineConn) decode(line []byte, tooLong bool) jsonrpc.Message {
	code, fault := jsonrpc.CodeInvalidRequest, fmt.Sprintf("a message has at most %d MiB", maxMessage>>20)
	if !tooLong {
		message, err := jsonrpc.DecodeMessage(line)
		if err == nil || len(line) == 0 {
			c.expect(message)
			return message
		}
		if fault = "this is not a JSON-RPC message"; !json.Valid(line) {
			code, fault = jsonrpc.CodeParseError, "this line is not JSON"
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	fmt.Fprintf(c.out, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, fault)
	return nil
}

func (c *lineConn) expect(message jsonrpc.Message) {
	// A subscription is answered only when it ends.
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.due[request.ID] = true
	}
}

func (c *lineConn) awaitAnswers() {
	for limit := time.After(lastAnswers); ; {
		c.mu.Lock()
		waiting := len(c.due)
		c.mu.Unlock()
		if waiting == 0 {
			return
		}
		select {
		case <-c.answered:
		case <-c.closed:
			return
		case <-limit:
			return
		}
	}
}

func (c *lineConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, open := <-c.incoming:
		if open {
			return message, nil
		}
	case <-c.closed:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return nil, io.EOF
}

func (c *lineConn) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err = c.out.Write(append(line, '\n'))
	if response, ok := message.(*jsonrpc.Response); ok {
		delete(c.due, response.ID)
		select {
		case c.answered <- struct{}{}:
		default:
		}
	}
	return err
}

func (c *lineConn) Close() error {
	c.close.Do(func() { close(c.closed) })
	return nil
}

func (c *lineConn) SessionID() string { return "" }
