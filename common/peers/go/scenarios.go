package main

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

var (
	watcherNap      = time.Duration(shape("WATCHER_NAP"))
	blockingCall    = time.Duration(shape("BLOCKING_CALL"))
	jobs            = shape("JOBS")
	jobsPerHog      = shape("JOBS_PER_HOG")
	busyConnections = shape("BUSY_CONNECTIONS")
	roundTrips      = shape("ROUND_TRIPS")
	tick            = time.Duration(shape("TICK"))
	scavengingTime  = time.Duration(shape("SCAVENGING_TIME"))
	settlingTime    = time.Duration(shape("SETTLING_TIME"))
)

func hogs(loopMillis int) figures {
	// A goroutine has no CPU clock of its own, so the loop's length is worked out beforehand.
	var jobTimes []float64
	for range jobs {
		jobTimes = append(jobTimes, timed(job))
	}
	length := int(float64(loopMillis) * float64(time.Millisecond) / percentile(jobTimes, 50))
	return sleepAmong(runtime.GOMAXPROCS(0), length)
}

func manyHogs(hogs int) figures {
	found := sleepAmong(hogs, jobsPerHog)
	found["peak threads"] = float64(threads())
	return found
}

// sleepAmong starts count goroutines that each do length jobs, and takes naps while they fill every P.
func sleepAmong(count, length int) figures {
	start := time.Now()
	procs := runtime.GOMAXPROCS(0)
	group, finished := startAll(count, func() {
		for range length {
			job()
		}
	})
	var lateness []float64
	for len(lateness) == 0 || count-int(finished.Load()) >= procs {
		slept := timed(func() { time.Sleep(watcherNap) })
		lateness = append(lateness, slept-float64(watcherNap))
	}
	group.Wait()
	total := time.Since(start)
	expect(int(finished.Load()), count)
	return figures{
		"median lateness": percentile(lateness, 50),
		"worst lateness":  percentile(lateness, 100),
		"total time":      float64(total),
	}
}

func blockedThreads(callers int) figures {
	calls, returned := startAll(callers, func() {
		left := syscall.NsecToTimespec(int64(blockingCall))
		for syscall.Nanosleep(&left, &left) == syscall.EINTR {
		}
	})
	elapsed := timed(func() { skewed(jobs) })
	calls.Wait()
	expect(int(returned.Load()), callers)
	return figures{"time of the jobs": elapsed, "peak threads": float64(threads())}
}

func idleConnections(silent int) figures {
	memoryBefore := memoryInUse()
	server := startServer(silent + busyConnections)
	idle := make([]*echoClient, silent)
	for index := range idle {
		idle[index] = server.connect()
		idle[index].roundTrip(0)
	}
	times := make([]float64, busyConnections*roundTrips)
	fanOut(busyConnections, func(id int) int {
		client := server.connect()
		defer client.Close()
		for trip := range roundTrips {
			times[id*roundTrips+trip] = timed(func() { client.roundTrip(byte(trip)) })
		}
		return roundTrips
	})
	found := figures{
		"memory":            max(memoryInUse()-memoryBefore, 0),
		"peak threads":      float64(threads()),
		"median round trip": percentile(times, 50),
		"99th percentile":   percentile(times, 99),
	}
	for _, client := range idle {
		client.Close()
	}
	server.Wait()
	return found
}

func parked(goroutines int) figures {
	memoryBefore := memoryInUse()
	gate := make(chan struct{})
	var arrived, left sync.WaitGroup
	wait := func() {
		arrived.Done()
		<-gate
		left.Done()
	}
	timeToPark := timed(func() {
		arrived.Add(goroutines)
		left.Add(goroutines)
		for range goroutines {
			go wait()
		}
		arrived.Wait()
	})
	memory := max(memoryInUse()-memoryBefore, 0)
	expect(runtime.NumGoroutine() > goroutines, true)
	timeToEnd := timed(func() {
		close(gate)
		left.Wait()
	})
	return figures{
		"time to start and park": timeToPark,
		"time to wake and end":   timeToEnd,
		"memory each":            memory / float64(goroutines),
		"memory afterwards":      max(settledMemory()-memoryBefore, 0),
	}
}

func settledMemory() float64 {
	time.Sleep(scavengingTime)
	for memory := memoryInUse(); ; {
		time.Sleep(settlingTime)
		before := memory
		if memory = memoryInUse(); memory >= before {
			return memory
		}
	}
}

func trickle(goroutines int) figures {
	var ran atomic.Int64
	trickling := cpuUse(func() {
		var group sync.WaitGroup
		group.Add(goroutines)
		for range goroutines {
			go func() {
				ran.Add(1)
				group.Done()
			}()
			time.Sleep(tick)
		}
		group.Wait()
	})
	expect(int(ran.Load()), goroutines)
	idle := cpuUse(func() { time.Sleep(tick * time.Duration(goroutines)) })
	return figures{"CPU while trickling": trickling, "CPU while idle": idle}
}

// startAll starts count goroutines that each do job, and counts them as they finish.
func startAll(count int, job func()) (*sync.WaitGroup, *atomic.Int64) {
	var group sync.WaitGroup
	var finished atomic.Int64
	group.Add(count)
	for range count {
		go func() {
			job()
			finished.Add(1)
			group.Done()
		}()
	}
	return &group, &finished
}

func percentile(times []float64, percent int) float64 {
	slices.Sort(times)
	return times[min(len(times)*percent/100, len(times)-1)]
}
