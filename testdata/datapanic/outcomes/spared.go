package outcomes

import (
	"context"
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"
)

func guarded(step func()) {
	defer func() { klog.Info(recover()) }()
	step()
}

func guardedInVain(step func()) {
	defer func() { klog.Info(recover()) }()
	go step()
}

func underRecover(pod *corev1.Pod) {
	guarded(func() { klog.Info(resource.MustParse(pod.Labels["size"])) })
	guardedInVain(func() { klog.Info(resource.MustParse(pod.Labels["size"])) }) // want `.resource\.MustParse. is given cluster data in .pod\.Labels\["size"\].`
}

func underLibraryRecover(pod *corev1.Pod) (_ resource.Quantity, err error) {
	defer utilruntime.RecoverFromPanic(&err)
	return resource.MustParse(pod.Labels["size"]), nil
}

func underHandleCrash(pod *corev1.Pod) resource.Quantity {
	defer utilruntime.HandleCrash()
	return resource.MustParse(pod.Labels["size"]) // want `.resource\.MustParse. is given cluster data in .pod\.Labels\["size"\].`
}

type Server struct{ cs kubernetes.Interface }

func (s *Server) Run(ctx context.Context, reload <-chan os.Signal) {
	s.load(ctx)
	for {
		select {
		case <-ctx.Done():
			return
		case <-reload:
			s.load(ctx)
		}
	}
}

func (s *Server) load(ctx context.Context) {
	cm, err := s.cs.CoreV1().ConfigMaps("home").Get(ctx, "settings", metav1.GetOptions{})
	if err != nil {
		klog.Fatal(err)
	}
	klog.Info(resource.MustParse(cm.Data["limit"]))
}

type FakeSizer struct{ size resource.Quantity }

func NewFakeSizer(pod *corev1.Pod) *FakeSizer {
	return &FakeSizer{resource.MustParse(pod.Labels["size"])}
}
