package fix

import (
	"context"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
)

// WorkersOf reads whichever object its caller names, which start-up code seldom needs.
func WorkersOf(ctx context.Context, api typedcore.ConfigMapInterface, name string) (int, error) {
	cm, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return 0, err
	}
	n, err := strconv.Atoi(cm.Data["workers"])
	if err != nil {
		panic(err) // want `cluster data can lead to a panic`
	}
	return n, nil
}

// SumOfCosts has a loop whose other rounds only compute.
func SumOfCosts(pods []*corev1.Pod) (int64, error) {
	var sum int64
	for _, pod := range pods {
		cost := resource.MustParse(pod.Annotations["cost"]) // want `resource.MustParse. is given cluster data`
		sum += cost.Value()
	}
	return sum, nil
}

type limiter struct {
	configs typedcore.ConfigMapInterface
}

func (l *limiter) Run(ctx context.Context) {
	if err := wait.PollUntilContextCancel(ctx, time.Second, true, l.refresh); err != nil {
		klog.ErrorS(err, "No longer following the limits")
	}
}

// An error of refresh would end the poll for good.
func (l *limiter) refresh(ctx context.Context) (bool, error) {
	if cm, err := l.configs.Get(ctx, "limits", metav1.GetOptions{}); err == nil {
		limit := resource.MustParse(cm.Data["memory"]) // want `resource.MustParse. is given cluster data`
		klog.InfoS("Following", "limit", limit)
	}
	return false, nil
}
