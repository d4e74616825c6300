package fix

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type Service struct {
	client.Client
	pods  corelisters.PodLister
	queue workqueue.TypedRateLimitingInterface[string]
}

// Start must not return the error, which would stop the manager.
func (s *Service) Start(ctx context.Context) error {
	ticker := time.NewTicker(time.Minute)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
			if err := s.List(ctx, &corev1.PodList{}); err != nil {
				klog.Fatal(err) // want `an error from the API server leads to .klog\.Fatal.`
			}
		}
	}
}

// Sweep has no fix: to go on would skip the pause.
func (s *Service) Sweep(ctx context.Context) error {
	for {
		if err := s.List(ctx, &corev1.PodList{}); err != nil {
			klog.Fatal(err) // want `an error from the API server leads to .klog\.Fatal.`
		}
		time.Sleep(time.Minute)
	}
}

func (s *Service) Work() error {
	for {
		name, closed := s.queue.Get()
		if closed {
			return nil
		}
		if pod, err := s.pods.Pods("home").Get(name); err == nil {
			klog.Info(resource.MustParse(pod.Labels["size"])) // want `.resource\.MustParse. is given cluster data in .pod\.Labels\["size"\].`
		}
		s.queue.Done(name)
	}
}

// Next has no fix: the item would come back without any backoff.
func (s *Service) Next() bool {
	name, closed := s.queue.Get()
	if closed {
		return false
	}
	defer s.queue.Done(name)
	defer s.queue.Forget(name)
	if pod, err := s.pods.Pods("home").Get(name); err == nil {
		klog.Info(resource.MustParse(pod.Labels["size"])) // want `.resource\.MustParse. is given cluster data in .pod\.Labels\["size"\].`
	}
	return true
}

// Reconcile has no fix: a return of the error would not let NotFound pass.
func (s *Service) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	mustUnlessGone(s.Delete(ctx, &corev1.Pod{})) // want `an error from the API server leads to a panic`
	return ctrl.Result{}, nil
}

func mustUnlessGone(err error) {
	if err != nil && !apierrors.IsNotFound(err) {
		panic(err)
	}
}
