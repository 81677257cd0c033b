//! The libraries of the CUDA toolkit, as rows.

/// Where a library is, beside the toolkit's own library folders.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Usual,
    Profiling,
    Sanitizer,
}

#[derive(Clone, Copy)]
pub struct Library {
    /// The target's name after `CUDA::`.
    pub name: &'static str,
    /// Other names of its file.
    pub files: &'static [&'static str],
    /// The targets that it links, of those that exist.
    pub needs: &'static [&'static str],
    pub home: Home,
    /// The first toolkit that does not offer it. Empty for none.
    pub dropped: &'static str,
}

const fn library(name: &'static str, needs: &'static [&'static str]) -> Library {
    Library { name, files: &[], needs, home: Home::Usual, dropped: "" }
}

impl Library {
    const fn file(self, files: &'static [&'static str]) -> Library {
        Library { files, ..self }
    }

    const fn at(self, home: Home) -> Library {
        Library { home, ..self }
    }
}

/// What the static runtime needs from the system.
pub const SYSTEM: &str = "cudart_static_deps";
const OS: &str = "culibos";
const NPP: &[&str] = &["nppc"];
const NPP_STATIC: &[&str] = &["nppc_static"];

/// Each library comes after those that it needs.
pub const LIBRARIES: &[Library] = &[
    library("cuda_driver", &[SYSTEM]).file(&["cuda"]),
    library("cudart", &[SYSTEM]),
    library("cudart_static", &[SYSTEM]),
    library("nvJitLink", &[]),
    library("nvJitLink_static", &[SYSTEM]),
    library("nvfatbin", &[SYSTEM]),
    library("nvfatbin_static", &[SYSTEM]),
    library(OS, &[]),
    library("cublasLt", &[]),
    library("cublasLt_static", &[SYSTEM, OS]),
    library("cufft", &[]),
    library("cufft_static", &[SYSTEM, OS]),
    library("nvjpeg", &[]),
    library("nvjpeg_static", &[SYSTEM, OS]),
    library("curand", &[]),
    library("curand_static", &[OS]),
    library("nppc", &[]),
    library("nppc_static", &[OS]),
    library("cusparse", &["nvJitLink"]),
    library("cusparse_static", &["nvJitLink_static", OS]),
    library("cublas", &["cublasLt", OS]),
    library("cublas_static", &["cublasLt_static", OS]),
    library("cuFile", &[OS]).file(&["cufile"]),
    library("cuFile_static", &[OS]).file(&["cufile_static"]),
    library("cuFile_rdma", &["cuFile", OS]).file(&["cufile_rdma"]),
    library("cuFile_rdma_static", &["cuFile_static", OS]).file(&["cufile_rdma_static"]),
    library("cudla", &[]),
    library("cufftw", &["cufft"]),
    library("cufftw_static", &["cufft_static"]),
    library("cufft_static_nocallback", &[OS]),
    library("cusolver_metis_static", &[]).file(&["metis_static"]),
    library("cusolver_lapack_static", &[]).file(&["lapack_static"]),
    library("cusolver", &["cublas", "cusparse", "cublasLt"]),
    library(
        "cusolver_static",
        &["cublas_static", "cusparse_static", OS, "cusolver_metis_static", "cublasLt_static", "cusolver_lapack_static"],
    ),
    library("nvgraph", &["curand", "cusolver"]),
    library("nvgraph_static", &["curand_static", "cusolver_static"]),
    library("nppial", NPP),
    library("nppial_static", NPP_STATIC),
    library("nppicc", NPP),
    library("nppicc_static", NPP_STATIC),
    library("nppidei", NPP),
    library("nppidei_static", NPP_STATIC),
    library("nppif", NPP),
    library("nppif_static", NPP_STATIC),
    library("nppig", NPP),
    library("nppig_static", NPP_STATIC),
    library("nppim", NPP),
    library("nppim_static", NPP_STATIC),
    library("nppist", NPP),
    library("nppist_static", NPP_STATIC),
    library("nppitc", NPP),
    library("nppitc_static", NPP_STATIC),
    library("npps", NPP),
    library("npps_static", NPP_STATIC),
    library("nppicom", NPP),
    library("nppicom_static", NPP_STATIC),
    library("nppisu", NPP),
    library("nppisu_static", NPP_STATIC),
    library("cupti", &[]).at(Home::Profiling),
    library("cupti_static", &[]).at(Home::Profiling),
    library("nvperf_host", &[]).at(Home::Profiling),
    library("nvperf_host_static", &[]).at(Home::Profiling),
    library("nvperf_target", &[]).at(Home::Profiling),
    library("pcsamplingutil", &[]).at(Home::Profiling),
    library("nvptxcompiler_static", &[SYSTEM]),
    library("nvrtc_builtins", &[]).file(&["nvrtc-builtins"]),
    library("nvrtc", &[]),
    library("nvrtc_builtins_static", &[]).file(&["nvrtc-builtins_static"]),
    library("nvrtc_static", &["nvrtc_builtins_static", "nvptxcompiler_static"]),
    library("nvml", &[]).file(&["nvidia-ml"]),
    library("nvml_static", &[]).file(&["libnvidia-ml.a", "libnvml.a"]),
    Library { dropped: "12.9", ..library("nvToolsExt", &[]).file(&["nvToolsExt64"]) },
    library("nvtx3_interop", &[]).file(&["nvtx3interop"]),
    library("OpenCL", &[]),
    library("sanitizer", &[]).file(&["sanitizer-public"]).at(Home::Sanitizer),
    library("cufilt", &[]),
];
