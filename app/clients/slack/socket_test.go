package slack_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"pilotfish/app/clients/slack"
	"pilotfish/app/demo/fake/fakeslack"
)

func TestListenReconnects(t *testing.T) {
	a := connect(t, true)
	var calls atomic.Int32
	a.fake.SetFault(func(fakeslack.Call) fakeslack.Fault {
		return map[int32]fakeslack.Fault{1: {Status: 503}, 2: {Code: "invalid_auth"}}[calls.Add(1)]
	})
	a.fake.Disconnect()
	awaitSockets(t, a.fake, connections)
	same(t, calls.Load(), 2+connections)
	same(t, a.after(a.fake.Command("U1", "C1", "inbox")).Text, "inbox")
}

func TestOnlyWhatWasTakenIsAcknowledged(t *testing.T) {
	t.Parallel()
	fake, client := workspace(t)
	// No call returns before all three have begun, so they must run at once.
	var begun, acts sync.WaitGroup
	begun.Add(3)
	listen(t, client, func(_ context.Context, in slack.Interaction) (slack.Reply, error) {
		begun.Done()
		begun.Wait()
		switch in.Text {
		case "fail":
			return slack.Reply{}, errors.New("the database is down")
		case "panic":
			panic("a fault")
		}
		return slack.Reply{}, nil
	})
	awaitSockets(t, fake, connections)
	for _, text := range []string{"fail", "panic", "pass"} {
		acts.Go(func() { same(t, fake.Command("U1", "C1", text) == nil, text == "pass") })
	}
	acts.Wait()
	same(t, fake.Sockets(), connections)
}

func TestAShortcutArrivesWhateverBlocksItsMessageHas(t *testing.T) {
	overBoth(t, func(t *testing.T, a app) {
		message := a.fake.AddMessage(fakeslack.Message{
			Channel: "C1", BotID: "B2", Text: "The build failed", Blocks: []byte(`[{"type":"context","elements":[{"type":"newly_invented"}]}]`),
		})
		same(t, a.after(a.fake.Shortcut("U1", message, slack.MakeTask)).Text, "The build failed")
	})
}

// holdConnections keeps new connections from opening until the test ends or lets them.
func holdConnections(t *testing.T, fake *fakeslack.Server) (asked <-chan struct{}, release func()) {
	waiting := make(chan struct{}, 8)
	held, release := context.WithCancel(t.Context())
	fake.SetFault(func(fakeslack.Call) fakeslack.Fault {
		waiting <- struct{}{}
		<-held.Done()
		return fakeslack.Fault{}
	})
	return waiting, release
}

func TestNoActIsLostWhileSlackRefreshesTheConnections(t *testing.T) {
	t.Parallel()
	a := connect(t, true)
	asked, release := holdConnections(t, a.fake)
	end := a.fake.Warn()
	<-asked
	same(t, a.after(a.fake.Command("U1", "C1", "warned")).Text, "warned")
	release()
	awaitSockets(t, a.fake, 2*connections)
	end()
	same(t, a.after(a.fake.Command("U1", "C1", "replaced")).Text, "replaced")
}

func TestNoActIsLostWhenAConnectionEndsWithoutWarning(t *testing.T) {
	t.Parallel()
	a := connect(t, true)
	asked, _ := holdConnections(t, a.fake)
	a.fake.DisconnectOne()
	<-asked
	same(t, a.after(a.fake.Command("U1", "C1", "inbox")).Text, "inbox")
}
