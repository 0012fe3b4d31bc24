# SPDX-License-Identifier: GPL-2.0-only
#
# For RHEL 9 with EPEL, and SLES 15 with Package Hub. It uses no distribution's own macros
# for CMake or systemd, so the packages are alike wherever they are built.

%bcond_without tools

%global debug_package %{nil}
%global _build_id_links none
%global unitdir %{_prefix}/lib/systemd/system
%global dkms_module -m kcmping -v %{version}

# SLES 15's default compiler is GCC 7.
%if 0%{?suse_version} && 0%{?suse_version} < 1600
%global compiler_package gcc13-c++
%global compiler g++-13
%else
%global compiler_package gcc-c++
%global compiler g++
%endif

Name:           kcmping
Version:        @VERSION@
Release:        1%{?dist}
Summary:        In-kernel RDMA tests over rdma_cm and ib_cm
License:        GPL-2.0-only
Source0:        kcmping-%{version}.tar.gz

%if %{with tools}
BuildRequires:  %{compiler_package} >= 11
BuildRequires:  cmake >= 3.20
BuildRequires:  make
BuildRequires:  cmake(fmt) >= 8
BuildRequires:  cmake(nlohmann_json) >= 3.10
BuildRequires:  pkgconfig(libkmod)
BuildRequires:  python3-docutils
%endif

%global about %{expand:kcmping runs ping, latency, bandwidth and connection tests from inside the
kernel, over rdma_cm and raw ib_cm side by side.}

%description
%{about}

%package dkms
Summary:        In-kernel RDMA tests over rdma_cm and ib_cm (module source)
BuildArch:      noarch
Requires:       dkms
Requires:       gcc
Requires:       make
Requires(preun): dkms
Recommends:     kcmping-tools

%description dkms
%{about}

This package has the source of the module, which DKMS builds for each kernel
whose headers are installed, against MLNX_OFED or DOCA-OFED if present. It
does not load the module.

%if %{with tools}
%package tools
Summary:        In-kernel RDMA tests over rdma_cm and ib_cm (control tool)
Requires:       kmod
Recommends:     kcmping-dkms
Recommends:     gnuplot
Suggests:       clustershell

%description tools
%{about}

This package has the kcmping command, the kcmping-report program that it runs
for reports, the manual, and a systemd unit for the server, which is not
enabled.
%endif

%prep
%setup -q

%build
%if %{with tools}
CXX=%{compiler} CXXFLAGS="%{optflags} -g0" LDFLAGS="%{?build_ldflags}" cmake -S tools -B obj
cmake --build obj %{?_smp_mflags}
%endif

%install
export DESTDIR=%{buildroot} PREFIX=%{_prefix} UNITDIR=%{unitdir} DOCDIR=%{_docdir}/kcmping-tools
scripts/install dkms
%if %{with tools}
scripts/install tool obj
strip %{buildroot}%{_bindir}/*
install -D -m 644 scripts/install.d/kcmping.default %{buildroot}%{_sysconfdir}/default/kcmping
%endif

%preun dkms
if [ -n "$(dkms status %{dkms_module})" ]; then
	dkms remove %{dkms_module} --all || :
fi

%posttrans dkms
# Not sooner: an upgrade removes the old package last, and DKMS knows two releases of
# one version by the same name. By now, headers that came with this package are there too.
[ -n "$(dkms status %{dkms_module})" ] || dkms add %{dkms_module}
found=
for headers in /lib/modules/*/build/Makefile; do
	[ -f "$headers" ] || continue
	found=yes
	kernel=${headers#/lib/modules/}
	kernel=${kernel%%/build/Makefile}
	dkms install %{dkms_module} -k "$kernel" ||
		echo "kcmping: DKMS could not install the module for Linux $kernel" >&2
done
[ -n "$found" ] ||
	echo "kcmping: install the kernel's headers, and then run \"dkms autoinstall\"" >&2

%files dkms
%license LICENSE
%{_usrsrc}/kcmping-%{version}

%if %{with tools}
%preun tools
if [ "$1" -eq 0 ]; then
	systemctl --no-reload disable kcmping.service 2>/dev/null || :
	[ ! -d /run/systemd/system ] || systemctl stop kcmping.service || :
fi

%postun tools
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload || :
	[ "$1" -eq 0 ] || systemctl try-restart kcmping.service || :
fi

%files tools
%license LICENSE
%doc %{_docdir}/kcmping-tools
%config(noreplace) %{_sysconfdir}/default/kcmping
%{_bindir}/kcmping*
%{_mandir}/man8/kcmping*
%{_datadir}/bash-completion
%{unitdir}/kcmping.service
%endif

%changelog
* @DATE@ @MAINTAINER@ - @VERSION@-1
- Build of version @VERSION@.
