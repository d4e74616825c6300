// Package harness runs each end-to-end test twice against one kube-apiserver:
// first linked with the faulty code in e2e/fixtures, then with what
// `ctrlvet -fix -unsafe-fixes` makes of it. A test calls a fixture directly and
// asks [Fixed] which outcome to expect.
package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// The environment of the test binary's children.
const (
	kubeconfigVar = "CTRLVET_E2E_KUBECONFIG"
	fixedVar      = "CTRLVET_E2E_FIXED"
	overlayVar    = "CTRLVET_E2E_OVERLAY"
	isolatedVar   = "CTRLVET_E2E_ISOLATED"
)

// Fixed reports whether the fixtures in this binary have been fixed.
func Fixed() bool { return os.Getenv(fixedVar) != "" }

// Main runs the tests before and after the fixes, and returns the exit code.
func Main(m *testing.M) int {
	log.SetLogger(logr.Discard())
	if os.Getenv(kubeconfigVar) != "" {
		return m.Run()
	}
	if err := beforeAndAfter(); err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		return 1
	}
	return 0
}

func beforeAndAfter() (err error) {
	if err := findServers(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "ctrlvet-e2e")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	fixed, err := buildFixed(dir)
	if err != nil {
		return err
	}
	stop, err := startServers(filepath.Join(dir, "kubeconfig"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()

	// Both runs are children, so that a crash cannot leave the servers running.
	return errors.Join(runTests("before the fixes", os.Args[0]), runTests("after the fixes", fixed, fixedVar+"=1"))
}

func runTests(phase, binary string, env ...string) error {
	fmt.Println("=== " + phase)
	cmd := exec.Command(binary, os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the tests failed %s: %w", phase, err)
	}
	return nil
}

func findServers() error {
	dir := os.Getenv("KUBEBUILDER_ASSETS")
	for _, name := range []string{"kube-apiserver", "etcd"} {
		if _, err := os.Stat(filepath.Join(dir, name)); dir == "" || err != nil {
			return fmt.Errorf(`KUBEBUILDER_ASSETS (%q) must name a directory that holds %s. To get one:

	go install sigs.k8s.io/controller-runtime/tools/setup-envtest@latest
	export KUBEBUILDER_ASSETS="$(setup-envtest use -p path)"`, dir, name)
		}
	}
	return nil
}

func startServers(kubeconfig string) (stop func() error, err error) {
	env := &envtest.Environment{
		UseExistingCluster:       ptr.To(false), // whatever USE_EXISTING_CLUSTER says
		ControlPlaneStartTimeout: 2 * time.Minute,
		ControlPlaneStopTimeout:  time.Minute,
	}
	env.ControlPlane.GetAPIServer().Configure().
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none") // it rejects a loopback address
	if _, err := env.Start(); err != nil {
		return nil, fmt.Errorf("starting the servers: %w", err)
	}
	if err := errors.Join(os.WriteFile(kubeconfig, env.KubeConfig, 0o600), os.Setenv(kubeconfigVar, kubeconfig)); err != nil {
		return nil, errors.Join(err, env.Stop())
	}
	return env.Stop, nil
}
