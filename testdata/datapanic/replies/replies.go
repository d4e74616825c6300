// Package replies stops the process when a request to the API server fails.
package replies

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

type Controller struct {
	cs    kubernetes.Interface
	pods  corelisters.PodNamespaceLister
	queue workqueue.TypedRateLimitingInterface[string]
}

func (c *Controller) Run(ctx context.Context) {
	c.beforeWorkers(ctx)
	for {
		name, closed := c.queue.Get()
		if closed {
			return
		}
		c.fatal(ctx, name)
		c.must(ctx, name)
		c.wrapped(ctx, name)
		c.afterRetry(ctx, name)
		c.afterPoll(ctx, name)
		c.missingFromLister(name)
		c.listerCannotFailOtherwise(name)
		c.ownFile()
		c.throughCheck(ctx, name)
		c.queue.Done(name)
	}
}

func (c *Controller) beforeWorkers(ctx context.Context) {
	if _, err := c.cs.CoreV1().Namespaces().Get(ctx, "home", metav1.GetOptions{}); err != nil {
		klog.Fatal(err)
	}
}

func (c *Controller) delete(ctx context.Context, name string) error {
	if err := c.cs.CoreV1().Pods("home").Delete(ctx, name, metav1.DeleteOptions{}); err != nil {
		return fmt.Errorf("deleting %s: %v", name, err)
	}
	return nil
}

func (c *Controller) fatal(ctx context.Context, name string) {
	err := c.cs.CoreV1().Pods("home").Delete(ctx, name, metav1.DeleteOptions{})
	if err != nil && !apierrors.IsNotFound(err) {
		klog.Fatal(err) // want `an error from the API server leads to .klog\.Fatal.`
	}
}

func (c *Controller) must(ctx context.Context, name string) {
	utilruntime.Must(c.delete(ctx, name)) // want `an error from the API server leads to .runtime\.Must.`
}

func (c *Controller) wrapped(ctx context.Context, name string) {
	if err := c.delete(ctx, name); err != nil {
		if c.queue.NumRequeues(name) > 5 {
			panic(err) // want `an error from the API server leads to a panic`
		}
	}
}

func (c *Controller) afterRetry(ctx context.Context, name string) {
	err := retry.OnError(retry.DefaultRetry, apierrors.IsTimeout, func() error { return c.delete(ctx, name) })
	if err != nil {
		panic(err) // want `an error from the API server leads to a panic`
	}
}

func (c *Controller) afterPoll(ctx context.Context, name string) {
	err := wait.PollUntilContextTimeout(ctx, time.Second, time.Minute, true, func(ctx context.Context) (bool, error) {
		if err := c.delete(ctx, name); err != nil {
			return false, nil
		}
		return true, nil
	})
	if err != nil {
		os.Exit(1) // want `an error from the API server leads to .os\.Exit.`
	}
}

func (c *Controller) missingFromLister(name string) *corev1.Pod {
	pod, err := c.pods.Get(name)
	if err != nil {
		panic(err) // want `an error from the API server leads to a panic`
	}
	return pod
}

func (c *Controller) listerCannotFailOtherwise(name string) *corev1.Pod {
	pod, err := c.pods.Get(name)
	if err != nil && !apierrors.IsNotFound(err) {
		panic(err)
	}
	return pod
}

func (c *Controller) ownFile() {
	if _, err := os.ReadFile("/etc/controller.yaml"); err != nil {
		klog.Fatal(err)
	}
}

func check(err error) {
	if err != nil {
		klog.Fatal(err)
	}
}

func (c *Controller) throughCheck(ctx context.Context, name string) {
	check(os.Setenv("LAST", name))
	check(c.delete(ctx, name)) // want `an error from the API server leads to .klog\.Fatal.`
}

func (c *Controller) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	if err := c.delete(r.Context(), r.URL.Path); err != nil {
		os.Exit(1) // want `an error from the API server leads to .os\.Exit.`
	}
}

// EnsureHome has no known caller, and failing early may be what its callers want.
func EnsureHome(ctx context.Context, cs kubernetes.Interface) {
	if _, err := cs.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{}, metav1.CreateOptions{}); err != nil {
		klog.Fatal(err)
	}
}

func (c *Controller) UntilCancelled(ctx context.Context) {
	for ctx.Err() == nil {
		utilruntime.Must(c.delete(ctx, "expired")) // want `from a loop`
		time.Sleep(time.Minute)
	}
}

func (c *Controller) PollForever(ctx context.Context) error {
	return wait.PollUntilContextCancel(ctx, time.Minute, true, func(ctx context.Context) (bool, error) {
		utilruntime.Must(c.delete(ctx, "expired")) // want `from a loop`
		return false, nil
	})
}

func (c *Controller) PollUntilDone(ctx context.Context) error {
	return wait.PollUntilContextCancel(ctx, time.Minute, true, func(ctx context.Context) (bool, error) {
		utilruntime.Must(c.delete(ctx, "expired"))
		return true, nil
	})
}
