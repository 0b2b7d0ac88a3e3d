package store

import (
	"context"
	"database/sql"
	"fmt"
	"sync"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
)

// insertTopic is where River hears of new jobs.
const insertTopic = "river_insert"

// promptDriver tells River of a job as soon as it is committed. The SQLite driver would look for news every 50 ms,
// on the one connection that writes. A job that another process adds is found at the queue's next poll.
type promptDriver struct {
	riverdriver.Driver[*sql.Tx]
	wake signal

	mu sync.Mutex
	// due holds the queues with jobs that River has not heard of.
	due map[string]bool
}

func (d *promptDriver) announce(jobs []river.InsertManyParams) {
	if len(jobs) == 0 {
		return
	}
	d.mu.Lock()
	for _, job := range jobs {
		d.due[job.InsertOpts.Queue] = true
	}
	d.mu.Unlock()
	d.wake.fire()
}

func (d *promptDriver) nextDue() (queue string, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for queue := range d.due {
		delete(d.due, queue)
		return queue, true
	}
	return "", false
}

func (d *promptDriver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return promptListener{d.Driver.GetListener(params), d}
}

type promptListener struct {
	riverdriver.Listener
	driver *promptDriver
}

func (l promptListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	for ctx.Err() == nil {
		announced := l.driver.wake.wait()
		if queue, ok := l.driver.nextDue(); ok {
			return &riverdriver.Notification{Topic: insertTopic, Payload: fmt.Sprintf(`{"queue":%q}`, queue)}, nil
		}
		select {
		case <-announced:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}
