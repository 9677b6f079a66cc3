# Short cuts around CMake. `make help` lists them.

BUILD ?= build
PREFIX ?= /usr/local
VENV ?= .venv
JOBS ?= $(shell nproc)
MPICC ?= mpicc
MPIEXEC ?= mpiexec
SONDE_MPI_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/sonde/mpi
export VENV SONDE_MPI_CACHE

VERSION = $(shell awk '/^project.sonde VERSION/ { print $$3 }' CMakeLists.txt)
STAGE = $(abspath $(BUILD))/prefix
PYTHON = $(VENV)/bin/python
PYTEST = SONDE_TEST_BUILD=$(abspath $(BUILD)) SONDE_TEST_CACHE=$(abspath $(BUILD))/test-programs \
	$(PYTHON) -m pytest -n $(JOBS)
CTEST = ctest --output-on-failure --no-tests=error -j $(JOBS)

# $(call configure,FOLDER,OPTIONS). A folder that exists keeps its generator.
configure = CMAKE_GENERATOR="$$(command -v ninja >/dev/null && echo Ninja || echo Unix Makefiles)" \
	cmake -S . -B $(1) $(2) $(CMAKE_FLAGS)

.PHONY: all help install dist deb stage demo test test-all test-install test-aarch64
.PHONY: test-gpu test-clang test-sanitized lint format bench clean
.PHONY: test-faults test-fuzz fuzz test-races
.NOTPARALLEL:

all: ## Build, with whatever is installed
	@$(call configure,$(BUILD),$(OPTIONS)) || { tools/install-packages --list build; exit 1; }
	@cmake --build $(BUILD) -j $(JOBS)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "make %-15s %s\n", $$1, $$2 }' Makefile

install: all ## Build, and install into PREFIX
	cmake --install $(BUILD) --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

dist: ## Pack the last commit as a source tarball
	@git rev-parse --verify -q HEAD:./CMakeLists.txt >/dev/null || { echo "make dist needs a git checkout" >&2; exit 1; }
	@git diff --quiet HEAD || echo "Changes that are not committed are left out."
	@mkdir -p $(BUILD)
	git archive --prefix=sonde-$(VERSION)/ -o $(BUILD)/sonde-$(VERSION).tar.gz HEAD

deb: all ## Build a Debian package
	cd $(BUILD) && umask 022 && cpack

# The demo, the tests and the benchmarks use an install, as users do.
stage: all
	@rm -rf $(STAGE)
	@cmake --install $(BUILD) --prefix $(STAGE) >/dev/null

packages-%:
	@tools/install-packages build $*

demo: packages-build stage ## Profile a small program with an imbalance
	@mkdir -p $(BUILD)/demo
	@rm -rf $(BUILD)/demo/heat.sonde
	$(MPICC) -O2 -g examples/heat.c -o $(BUILD)/demo/heat
	@echo sonde run -o $(BUILD)/demo/heat.sonde $(MPIEXEC) -n 2 $(BUILD)/demo/heat
	@set -a && . tools/local-mpi.env && \
		$(STAGE)/bin/sonde run -o $(BUILD)/demo/heat.sonde $(MPIEXEC) -n 2 $(BUILD)/demo/heat
	@echo "Next, try: $(BUILD)/bin/sonde report $(BUILD)/demo/heat.sonde --view paths"

test: OPTIONS = -DSONDE_TESTS=ON
test: packages-test stage ## Run the unit tests, and the end-to-end tests under Open MPI and MPICH
	cd $(BUILD) && $(CTEST)
	SONDE_TEST_PREFIX=$(STAGE) $(PYTEST) $(PYTEST_FLAGS)

test-all: packages-test-all ## As test, and with Open MPI 5, MPICH 5, Intel MPI and UCX's statistics too
	@tools/install-mpis
	@JOBS=$(JOBS) tools/install-ucx-statistics
	SONDE_TEST_MPIS=all SONDE_TEST_UCX_STATISTICS=$(SONDE_MPI_CACHE)/ucx-statistics \
		$(MAKE) test BUILD=$(BUILD)/all \
		CMAKE_FLAGS="$(CMAKE_FLAGS) '-DSONDE_MPI_COMPILERS=$$(tools/install-mpis --compilers)'"

test-install: packages-test ## Build the last commit as a tarball, a .deb, a clone and without optional parts; use each
	$(PYTEST) -n 0 tests/e2e/fresh_installs.py $(PYTEST_FLAGS)

test-aarch64: export SONDE_AARCH64_ROOT = $(abspath $(BUILD))/aarch64/root
test-aarch64: packages-test packages-test-aarch64 stage ## Cross-compile the measuring half for AArch64, and test it under qemu-user
	@tools/unpack-arm64 $(SONDE_AARCH64_ROOT) libcmocka-dev libgomp1 libmpich12 libzstd1
	@$(call configure,$(BUILD)/aarch64,-DCMAKE_TOOLCHAIN_FILE=cmake/aarch64-linux-gnu.cmake \
		-DSONDE_COMMAND=OFF -DSONDE_TESTS=ON -DSONDE_WERROR=ON)
	@cmake --build $(BUILD)/aarch64 -j $(JOBS)
	cd $(BUILD)/aarch64 && $(CTEST)
	SONDE_TEST_PREFIX=$(STAGE) $(PYTEST) -n 0 tests/e2e/emulated_aarch64.py $(PYTEST_FLAGS)

test-gpu: packages-test stage ## Check known kernels and copies on a real NVIDIA GPU; fails without one
	SONDE_TEST_PREFIX=$(STAGE) $(PYTEST) -n 0 tests/e2e/real_gpu.py $(PYTEST_FLAGS)

test-clang: packages-test packages-lint ## Build with Clang, with warnings as errors
	@CC=clang $(call configure,$(BUILD)/clang,-DSONDE_TESTS=ON -DSONDE_WERROR=ON \
		-DCMAKE_BUILD_TYPE=Debug)
	@cmake --build $(BUILD)/clang -j $(JOBS)

# The measured programs get the plain library: a sanitizer's runtime cannot be preloaded into them.
test-sanitized: packages-test stage ## Test the units and the command under ASan and UBSan
	@$(call configure,$(BUILD)/sanitized,-DSONDE_TESTS=ON -DSONDE_SANITIZE=ON)
	@cmake --build $(BUILD)/sanitized -j $(JOBS) --target sonde unit-tests
	cd $(BUILD)/sanitized && $(CTEST)
	SONDE_TEST_PREFIX=$(BUILD)/sanitized SONDE_LIBRARY=$(STAGE)/lib/libsonde.so \
		$(PYTEST) -m command $(PYTEST_FLAGS)

test-faults: packages-test stage ## Kill 500 runs, and starve others of disk, memory and descriptors
	SONDE_TEST_PREFIX=$(STAGE) $(PYTEST) --dist load tests/e2e/fault_campaign.py $(PYTEST_FLAGS)

test-fuzz: packages-test packages-fuzz stage ## Give each parser a few seeded trials of libFuzzer
	@CC=clang $(call configure,$(BUILD)/fuzz,-DSONDE_TESTS=ON -DSONDE_SANITIZE=ON -DSONDE_FUZZ=ON \
		-DCMAKE_BUILD_TYPE=Debug)
	@cmake --build $(BUILD)/fuzz -j $(JOBS) --target fuzz
	SONDE_TEST_PREFIX=$(STAGE) $(PYTEST) --dist load tests/e2e/fuzzing.py $(PYTEST_FLAGS)

fuzz: export FUZZ_SECONDS ?= 120
fuzz: test-fuzz ## Fuzz each parser for FUZZ_SECONDS, by default 120

test-races: OPTIONS = -DSONDE_TESTS=ON
test-races: packages-test all ## Drive the runtime from many threads under ThreadSanitizer
	@cmake --build $(BUILD) -j $(JOBS) --target races
	for trace in 0 1; do rm -rf $(BUILD)/races.sonde && SONDE_TRACE=$$trace SONDE_OUTPUT=$(BUILD)/races.sonde \
		TSAN_OPTIONS=suppressions=tests/races/deliberate.txt $(BUILD)/bin/races || exit; done

lint: OPTIONS = -DSONDE_TESTS=ON
lint: packages-test packages-lint all ## Run clang-format, clang-tidy, ruff, mypy, tsc and eslint
	$(PYTHON) tools/lint.py --build $(BUILD) --jobs $(JOBS)

format: packages-lint ## Reformat the C and the Python
	$(PYTHON) tools/lint.py --format

bench: packages-bench stage ## Measure what sonde costs; BENCH="--quick call" chooses
	python3 -m bench --prefix $(STAGE) $(BENCH)

clean: ## Remove the build
	rm -rf $(BUILD)
