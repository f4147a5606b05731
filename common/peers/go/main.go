// Command peer runs the suite's workloads and scenarios on Go's own runtime.
//
// Each function is the twin of the one in common/suite that has the same name. The protocol is
// described in ../README.md.
package main

import (
	"bufio"
	"encoding/json"
	"log"
	"os"
	"runtime"
	"strconv"
	"time"
)

// A workload takes its size, panics if its result is wrong, and returns its number of operations.
type workload func(size int) int

// A scenario takes its size, and returns its figures by name.
type scenario func(size int) figures

type figures map[string]float64

var workloads = map[string]workload{
	"spawn_burst":    spawnBurst,
	"spawn_chain":    func(length int) int { return chains(1, length) },
	"spawn_parallel": func(length int) int { return chains(chainCount, length) },
	"gosched":        gosched,
	"yield_local":    gosched,
	"ping_pong":      pingPong,
	"pairs":          pairs,
	"ring":           ring,
	"skynet":         skynet,
	"fork_join":      forkJoin,
	"mpmc":           mpmc,
	"select":         selectFour,
	"mutex":          mutex,
	"sieve":          sieve,
	"skewed":         skewed,
	"sleep":          sleep,
	"short_syscalls": shortSyscalls,
	"echo":           echo,
}

var scenarios = map[string]scenario{
	"hogs":             hogs,
	"many_hogs":        manyHogs,
	"blocked_threads":  blockedThreads,
	"idle_connections": idleConnections,
	"parked":           parked,
	"trickle":          trickle,
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("expected NAME and PROCS; `cargo gmp compare --peers` runs this program")
	}
	name := os.Args[1]
	runtime.GOMAXPROCS(must(strconv.Atoi(os.Args[2])))
	if name == "http_hello" {
		serveHTTP()
	} else if run, ok := workloads[name]; ok {
		answer(run.time)
	} else if run, ok := scenarios[name]; ok {
		skewed(4 * runtime.GOMAXPROCS(0)) // starts the threads
		answer(run)
	} else {
		log.Fatalf("Go has no twin of %s", name)
	}
}

// answer reads one size after another, and writes a line of figures for each.
func answer(run scenario) {
	replies := json.NewEncoder(os.Stdout)
	for sizes := bufio.NewScanner(os.Stdin); sizes.Scan(); {
		succeed(replies.Encode(run(must(strconv.Atoi(sizes.Text())))))
	}
}

func (run workload) time(size int) figures {
	start := time.Now()
	operations := run(size)
	elapsed := time.Since(start)
	return figures{"operations": float64(operations), "nanoseconds": float64(elapsed)}
}
