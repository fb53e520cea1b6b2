; Installs for one user, so it needs no administrator. packaging/windows/package defines VERSION, ROOT, REMOVALS and OUTPUT.
Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
Name "Warplens"
OutFile "${OUTPUT}"
BrandingText "Warplens ${VERSION}"

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Warplens"
!define FILE_TYPE "Warplens.Document"
!define WINDOW "$INSTDIR\bin\warplens-window.exe"
InstallDir "$LOCALAPPDATA\Programs\Warplens"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!define MUI_ICON warplens.ico
!define MUI_UNICON warplens.ico
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro ForgetExtension extension
  ReadRegStr $0 HKCU "Software\Classes\${extension}" ""
  ${If} $0 == "${FILE_TYPE}"
    DeleteRegKey HKCU "Software\Classes\${extension}"
  ${EndIf}
!macroend

!macro AnnounceFileTypes
  ; SHCNE_ASSOCCHANGED
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

; Windows keeps the files of a program that runs, so going on would leave half an installation.
!macro AwaitClosed program
  ${Do}
    ClearErrors
    ${If} ${FileExists} "$INSTDIR\bin\${program}"
      FileOpen $0 "$INSTDIR\bin\${program}" a
      FileClose $0
    ${EndIf}
    ${IfNot} ${Errors}
      ${ExitDo}
    ${EndIf}
    MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Warplens is running. Close it, and then choose Retry." /SD IDCANCEL IDRETRY +2
    Abort "Nothing was changed, because Warplens is running."
  ${Loop}
!macroend

!macro AwaitAllClosed
  !insertmacro AwaitClosed warplens-window.exe
  !insertmacro AwaitClosed warplens.exe
  !insertmacro AwaitClosed warplens-worker.exe
!macroend

Function .onInit
  ; Before this build, a program cannot ask for UTF-8.
  ${IfNot} ${AtLeastBuild} 18362
    MessageBox MB_ICONSTOP "Warplens needs Windows 10, version 1903, or later." /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

Section
  !insertmacro AwaitAllClosed
  ${If} ${FileExists} "${WINDOW}"
    ExecWait '"$INSTDIR\uninstall.exe" /S _?=$INSTDIR'
  ${EndIf}
  SetOutPath "$INSTDIR"
  File /r "${ROOT}/*"
  WriteUninstaller "$INSTDIR\uninstall.exe"

  SetOutPath "$DOCUMENTS"
  CreateShortcut "$SMPROGRAMS\Warplens.lnk" "${WINDOW}"
  ; cmd only sets the PATH. As a shell it would turn 2^10 into 210.
  CreateShortcut "$SMPROGRAMS\Warplens PowerShell.lnk" "$SYSDIR\cmd.exe" '/c set "PATH=$INSTDIR\bin;%PATH%" && powershell -NoLogo' "${WINDOW}"

  WriteRegStr HKCU "Software\Classes\.warplens" "" "${FILE_TYPE}"
  WriteRegStr HKCU "Software\Classes\.lecture" "" "${FILE_TYPE}"
  WriteRegStr HKCU "Software\Classes\${FILE_TYPE}" "" "Warplens document"
  WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\DefaultIcon" "" "${WINDOW},0"
  WriteRegStr HKCU "Software\Classes\${FILE_TYPE}\shell\open\command" "" '"${WINDOW}" "%1"'
  !insertmacro AnnounceFileTypes

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "Warplens"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "${WINDOW}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

; Only what was installed is removed. Drafts, exercises and settings stay.
Section Uninstall
  !insertmacro AwaitAllClosed
  !include "${REMOVALS}"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Warplens.lnk"
  Delete "$SMPROGRAMS\Warplens PowerShell.lnk"
  !insertmacro ForgetExtension .warplens
  !insertmacro ForgetExtension .lecture
  DeleteRegKey HKCU "Software\Classes\${FILE_TYPE}"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  !insertmacro AnnounceFileTypes
SectionEnd
