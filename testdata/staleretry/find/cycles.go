package find

import (
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/testdata/staleretry/find/store"
)

func ConditionInTheLoopHeader(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	err := c.Update(ctx, pod)
	for n := 0; n < 3 && apierrors.IsConflict(err); n++ {
		err = c.Update(ctx, pod) // want `.pod. is sent again`
	}
	return err
}

func ListOfPauses(ctx context.Context, c client.Client, pod *corev1.Pod, pauses []time.Duration) (err error) {
	for _, pause := range pauses {
		err = c.Update(ctx, pod) // want `.pod. is sent again`
		busy := err != nil && strings.Contains(err.Error(), "the object has been modified")
		if !busy {
			break
		}
		time.Sleep(pause)
	}
	return err
}

func ListOfClusters(ctx context.Context, clusters []client.Client, pod *corev1.Pod) (err error) {
	for _, c := range clusters {
		if err = c.Update(ctx, pod); err == nil {
			break
		}
	}
	return err
}

func FirstItemThatTakesIt(ctx context.Context, c client.Client, seats []*corev1.Pod) (err error) {
	for i := 0; i < len(seats); i++ {
		if err = c.Update(ctx, seats[i]); !apierrors.IsConflict(err) {
			break
		}
	}
	return err
}

func PredicateRefusesConflicts(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return retry.OnError(retry.DefaultRetry, apierrors.IsServerTimeout, func() error { return c.Update(ctx, pod) })
}

func PredicateOutOfSight(ctx context.Context, c client.Client, pod *corev1.Pod, again func(error) bool) error {
	return retry.OnError(retry.DefaultRetry, again, func() error { return c.Update(ctx, pod) })
}

func InAGoroutine(ctx context.Context, c client.Client, pod *corev1.Pod, done chan<- error) {
	go func() {
		done <- retry.RetryOnConflict(retry.DefaultRetry, func() error {
			return c.Update(ctx, pod) // want `.pod. is sent again`
		})
	}()
}

func OptimisticInsideAnotherRetry(ctx context.Context, c client.Client, given *corev1.Pod) error {
	return retry.OnError(retry.DefaultBackoff, func(error) bool { return true }, func() error {
		pod := given.DeepCopy()
		return retry.RetryOnConflict(retry.DefaultRetry, func() error {
			pod.Spec.Hostname = "a"
			err := c.Update(ctx, pod)
			if apierrors.IsConflict(err) {
				_ = store.Reload(ctx, c, pod)
			}
			return err
		})
	})
}

func Heartbeat(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod, tick *time.Ticker) {
	for range tick.C {
		if _, err := api.UpdateStatus(ctx, pod, update); apierrors.IsConflict(err) { // want `.pod. is sent again`
			klog.InfoS("Trying again at the next tick")
		}
	}
}

func Worker(ctx context.Context, c client.Client, queue workqueue.TypedRateLimitingInterface[string], pods map[string]*corev1.Pod) {
	for {
		key, closed := queue.Get()
		if closed {
			return
		}
		if apierrors.IsConflict(c.Update(ctx, pods[key])) {
			queue.AddRateLimited(key)
		}
		queue.Done(key)
	}
}
