package handlers

import (
	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"pilotfish/app/ops/metrics"
)

// scrapes bounds the connections to the database that strangers can occupy.
const scrapes = 2

func (h *Handlers) metrics() gin.HandlerFunc {
	registry := h.Store.Counters.Registry(metrics.Gauges{Queue: h.Store.Queue, BudgetLeft: h.GitHub.BudgetLeft})
	return gin.WrapH(promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: scrapes}))
}
