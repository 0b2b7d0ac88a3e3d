// Package automation_test runs schedules, integrations and workflows through the whole server.
package automation_test

import (
	"strings"
	"testing"

	"pilotfish/app/task"
	"pilotfish/app/test/e2e"
)

func TestMain(m *testing.M) {
	e2e.Init()
	m.Run()
}

// story lists a Task's Runs as agent/trigger/state.
func story(w *e2e.World, taskID int64) string {
	runs, err := w.Read().Runs(taskID)
	w.Must(err)
	var parts []string
	for _, run := range runs {
		parts = append(parts, run.Agent+"/"+string(run.Trigger)+"/"+string(run.State))
	}
	return strings.Join(parts, " ")
}

// outcomes lists what came of the Deliveries from one source, oldest first.
func outcomes(w *e2e.World, source string) (text string) {
	deliveries, err := w.Read().RecentDeliveries(100)
	w.Must(err)
	for _, d := range deliveries {
		if d.Source == source {
			text = d.Outcome + "\n" + text
		}
	}
	return text
}

func inbox(w *e2e.World, login string) []*task.Item {
	items, err := w.Read().Inbox(login, 100)
	w.Must(err)
	return items
}

// told counts the Slack messages that hold a text.
func told(w *e2e.World, text string) (n int) {
	for _, message := range w.Slack.Messages() {
		if strings.Contains(message.Plain(), text) {
			n++
		}
	}
	return n
}
